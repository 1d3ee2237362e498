package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
)

// option is a flag that acts on each occurrence.
type option struct {
	category string // its heading in --help; with none, it is hidden
	name     string
	usage    string // may name the value, in backquotes
	set      func(string) error
	// standsAlone says that it takes a value only after an =, and otherwise gets "true".
	standsAlone bool
}

// These make an option a [flag.Value].
func (o *option) Set(text string) error { return o.set(text) }
func (o *option) IsBoolFlag() bool      { return o.standsAlone }
func (o *option) String() string        { return "" }

type options []option

// parse acts on the flags, wherever they stand, and returns the other arguments.
func (all options) parse(args []string) ([]string, error) {
	var set flag.FlagSet
	set.SetOutput(io.Discard)
	for i := range all {
		set.Var(&all[i], all[i].name, "")
	}
	err := set.Parse(cmdline.FlagsFirst(args, func(name string) bool {
		return slices.ContainsFunc(all, func(o option) bool { return o.name == name && !o.standsAlone })
	}))
	return set.Args(), err
}

// describe writes the flags' part of --help.
func (all options) describe(out io.Writer) error {
	table, heading := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), ""
	for _, o := range all {
		if o.category == "" {
			continue
		} else if o.category != heading {
			heading = o.category
			_, _ = fmt.Fprintf(table, "\n%s:\n", heading) // Flush reports any error
		}
		_, _ = fmt.Fprintf(table, "  %s\n", o.helpLine())
	}
	return table.Flush()
}

func (o *option) helpLine() string {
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

func boolFlag(category, name, usage string, destination *bool) option {
	return option{category, name, usage, func(text string) (err error) {
		if *destination, err = strconv.ParseBool(text); err != nil {
			return errors.New("use true or false")
		}
		return nil
	}, true}
}

func valueFlag(category, name, usage string, set func(string) error) option {
	return option{category: category, name: name, usage: usage, set: set}
}

// choices are the words that a flag takes, the default first.
type choices[T comparable] []struct {
	word  string
	value T
}

func choiceFlag[T comparable](category, name, usage string, destination *T, among choices[T]) option {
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
