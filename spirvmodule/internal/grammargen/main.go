// Command grammargen writes the tables of package spirvmodule from the JSON
// grammars in Khronos's SPIRV-Headers, and from our own unpublished.grammar.json.
//
// SPIRV_GRAMMAR names the directory that holds spirv.core.grammar.json.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if err := run(os.Getenv("SPIRV_GRAMMAR")); err != nil {
		fmt.Fprintln(os.Stderr, "grammargen:", err)
		os.Exit(1)
	}
}

func run(grammarDir string) error {
	if grammarDir == "" {
		return errors.New("set SPIRV_GRAMMAR to the directory include/spirv/unified1 of spirv-headers")
	}
	files, err := generate(grammarDir)
	if err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Clean(name), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
