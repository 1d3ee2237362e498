package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf16"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
)

// The limits on response files, which may name each other.
const (
	maxResponseFiles = 100
	maxResponseSize  = 1 << 24
)

// expandResponseFiles replaces each @NAME with the arguments in that file. As in LLVM's tools, one that names no file stays.
func expandResponseFiles(args []string) (expanded []string, err error) {
	for files := 0; len(args) > 0; {
		arg := args[0]
		args = args[1:]
		path, isResponse := strings.CutPrefix(arg, "@")
		if !isResponse || path == cmdline.Standard {
			expanded = append(expanded, arg)
			continue
		}
		data, err := cmdline.ReadInput(path, nil, maxResponseSize, func(int) {})
		files++
		switch {
		case errors.Is(err, fs.ErrNotExist):
			expanded = append(expanded, arg)
		case err != nil:
			return nil, err
		case files > maxResponseFiles:
			return nil, fmt.Errorf("%q names itself, or there are more than %d response files", arg, maxResponseFiles)
		default:
			args = append(splitArguments(decodeText(data)), args...)
		}
	}
	return expanded, nil
}

// decodeText goes by the byte order mark: tools on Windows write response files in UTF-16.
func decodeText(data []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		order = binary.BigEndian
	default:
		return strings.TrimPrefix(string(data), "\ufeff")
	}
	var units []uint16
	for rest := data[2:]; len(rest) >= 2; rest = rest[2:] {
		units = append(units, order.Uint16(rest))
	}
	return string(utf16.Decode(units))
}

// splitArguments cuts text at white space. Either kind of quotes keeps that in an argument, and a backslash any character.
func splitArguments(text string) (args []string) {
	var arg []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			arg = append(arg, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || strings.IndexByte(" \t\r\n", c) < 0:
			arg = append(arg, c)
		case len(arg) > 0:
			args, arg = append(args, string(arg)), nil
		}
	}
	if len(arg) > 0 {
		args = append(args, string(arg))
	}
	return args
}
