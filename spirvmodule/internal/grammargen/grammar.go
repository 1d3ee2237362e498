package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The types here mirror the JSON grammars.

type grammar struct {
	Instructions []instruction `json:"instructions"`
	Kinds        []operandKind `json:"operand_kinds"`
}

type availability struct {
	Version      string   `json:"version"`
	Capabilities []string `json:"capabilities"`
	Extensions   []string `json:"extensions"`
}

type instruction struct {
	availability
	Name     string    `json:"opname"`
	Aliases  []string  `json:"aliases"`
	Class    string    `json:"class"`
	Opcode   uint32    `json:"opcode"`
	Operands []operand `json:"operands"`
}

type operand struct {
	Kind       string `json:"kind"`
	Quantifier string `json:"quantifier"`
	Name       string `json:"name"`
}

type operandKind struct {
	Name       string      `json:"kind"`
	Category   string      `json:"category"`
	Enumerants []enumerant `json:"enumerants"`
}

type enumerant struct {
	availability
	Name       string    `json:"enumerant"`
	Aliases    []string  `json:"aliases"`
	Value      number    `json:"value"`
	Parameters []operand `json:"parameters"`
}

// number is a JSON number, or a string that holds one in any base.
type number uint32

func (n *number) UnmarshalJSON(text []byte) error {
	v, err := strconv.ParseUint(strings.Trim(string(text), `"`), 0, 32)
	*n = number(v)
	return err
}

func load(dir, name string) (*grammar, error) {
	text, err := os.ReadFile(filepath.Join(dir, name+".grammar.json"))
	if err != nil {
		return nil, err
	}
	g := new(grammar)
	if err := json.Unmarshal(text, g); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return g, nil
}
