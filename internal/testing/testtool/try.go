package testtool

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// Try is [Run] for a caller that decides what a failure means. The error holds the start of the program's messages.
func Try(t testing.TB, input []byte, program string, args ...string) ([]byte, error) {
	t.Helper()
	if !filepath.IsAbs(program) {
		program = Program(t, program)
	}
	var messages bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &messages
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %.600s", filepath.Base(program), err, &messages)
	}
	return output, nil
}
