package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func TestCommittedTablesAreCurrent(t *testing.T) {
	dir := testtool.SPIRV.Path(t, "include/spirv/unified1")
	files, err := generate(dir)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join("../..", name))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run SPIRV_GRAMMAR=%s go generate ./spirvmodule", name, dir)
		}
	}
}
