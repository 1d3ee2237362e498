package main

import (
	"errors"
	"flag"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// option is a flag that acts on each occurrence. It stands in for urfave/cli's own kinds, which run a regular
// expression whenever they are asked their names: that took a tenth of the time of a small translation.
type option struct {
	category string // its heading in --help; with none, it is hidden
	name     string
	usage    string // may name the value, in backquotes
	set      func(string) error
	// standsAlone says that it takes a value only after an =, and otherwise gets "true".
	standsAlone bool
}

func (o *option) Apply(set *flag.FlagSet) error {
	set.Var(optionValue{o}, o.name, o.usage)
	return nil
}

func (o *option) Names() []string     { return []string{o.name} }
func (o *option) IsSet() bool         { return false } // by anything but the command line
func (o *option) IsVisible() bool     { return o.category != "" }
func (o *option) GetCategory() string { return o.category }
func (o *option) TakesValue() bool    { return !o.standsAlone }

// String returns its line in --help.
func (o *option) String() string {
	form := "--"[:min(len(o.name), 2)] + o.name
	before, rest, _ := strings.Cut(o.usage, "`")
	value, after, named := strings.Cut(rest, "`")
	switch {
	case named && o.standsAlone:
		form += "[=" + value + "]"
	case named:
		form += " " + value
	}
	return form + "\t" + before + value + after
}

// optionValue is an option as package flag sees it.
type optionValue struct{ *option }

func (v optionValue) Set(text string) error { return v.set(text) }
func (v optionValue) IsBoolFlag() bool      { return v.standsAlone }
func (optionValue) String() string          { return "" }

func boolFlag(category, name, usage string, destination *bool) cli.Flag {
	return &option{category, name, usage, func(text string) (err error) {
		if *destination, err = strconv.ParseBool(text); err != nil {
			return errors.New("use true or false")
		}
		return nil
	}, true}
}

func valueFlag(category, name, usage string, set func(string) error) cli.Flag {
	return &option{category: category, name: name, usage: usage, set: set}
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
	return valueFlag(category, name, usage+"; `WORD` is one of "+list+" (default: "+words[0]+")", func(word string) error {
		for _, each := range among {
			if each.word == word {
				*destination = each.value
				return nil
			}
		}
		return errors.New("use one of " + list)
	})
}
