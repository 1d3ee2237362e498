package main

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"
)

// setter is a flag's value that acts on each occurrence.
type setter func(string) error

func (s setter) Set(text string) error { return s(text) }
func (setter) String() string          { return "" }

// optionalValue is a setter for a flag that takes a value only after an =. Standing alone, it gets "true".
type optionalValue struct{ setter }

func (optionalValue) IsBoolFlag() bool { return true }

func boolFlag(category, name, usage string, destination *bool) cli.Flag {
	return &cli.BoolFlag{Category: category, Name: name, Usage: usage, Destination: destination, DisableDefaultText: true}
}

func valueFlag(category, name, usage string, set setter) cli.Flag {
	return &cli.GenericFlag{Category: category, Name: name, Usage: usage, Value: set}
}

// choices are the words that a flag takes, the default first.
type choices[T comparable] []struct {
	word  string
	value T
}

func choiceFlag[T comparable](category, name, usage string, destination *T, among choices[T]) cli.Flag {
	words := make([]string, len(among))
	for i, each := range among {
		words[i] = each.word
	}
	list := strings.Join(words, ", ")
	return valueFlag(category, name, usage+": "+list+" (default: "+words[0]+")", func(word string) error {
		for _, each := range among {
			if each.word == word {
				*destination = each.value
				return nil
			}
		}
		return errors.New("use one of " + list)
	})
}
