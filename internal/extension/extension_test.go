package extension_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/spirvbridge/spirvbridge/internal/extension"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const introduction = `# SPIR-V extensions

<!-- Written by: go test ./internal/extension -update -->

A module that we write uses no extension unless ~--spirv-ext~ or ~SPIRVOptions.Extensions~ allows it. A list only allows: a
known name that we never write is no error. Any of an extension's names allows it, and the first is the one that we write.

~+all~ leaves out an extension whose form ~spirv-val~ or most drivers reject, where the core can mostly do without it.

An extension of Khronos's grammar that is not on this page, such as one for shaders, may be listed and declared.
Input that needs it is refused by that name.

## Read and written

| extension | without it |
|---|---|
`

func TestDocumentation(t *testing.T) {
	page := bytes.NewBufferString(strings.ReplaceAll(introduction, "~", "`"))
	var others [extension.Written]strings.Builder
	for _, row := range extension.All() {
		names := "`" + strings.Join(append([]string{row.Name}, row.Spellings...), "`, `") + "`"
		if row.OnlyByName {
			names += " (not in `+all`)"
		}
		if row.BuildsOn != "" {
			names += " (also allows `" + row.BuildsOn + "`)"
		}
		if row.Support == extension.Written {
			fmt.Fprintf(page, "| %s | %s |\n", names, row.Without)
		} else {
			fmt.Fprintf(&others[row.Support], "- %s\n", names)
		}
	}
	fmt.Fprintf(page, "\n## Only read\n\nOn the way to SPIR-V, a hint of theirs is left out, and the rest is refused.\n\n%s", &others[extension.Read])
	fmt.Fprintf(page, "\n## Only accepted in a list\n\nCallers of the Khronos translator list these. A module that declares one is refused.\n\n%s", &others[extension.Listed])
	goldie.New(t, goldie.WithFixtureDir("../../docs"), goldie.WithNameSuffix(".md")).Assert(t, "extensions", page.Bytes())
}

func TestRowsAreSound(t *testing.T) {
	rows := extension.All()
	for i, row := range rows {
		if i > 0 && rows[i-1].Name >= row.Name {
			t.Errorf("%s is out of order", row.Name)
		}
		if (row.Without != "") != (row.Support == extension.Written) {
			t.Errorf("%s: only a written extension says what happens without it, and it must", row.Name)
		}
		if row.BuildsOn != "" && !extension.IsWritten(row.BuildsOn) {
			t.Errorf("%s builds on %s, which we do not write", row.Name, row.BuildsOn)
		}
		for _, name := range append([]string{row.Name}, row.Spellings...) {
			if found, _ := extension.Find(name); found != &rows[i] {
				t.Errorf("%s is in two rows", name)
			}
			if _, known := spv.ExtensionByName(name); !known && row.Support >= extension.Read {
				t.Errorf("%s is not known to the reader", name)
			}
		}
	}
}

// The reader takes every instruction that has an operation, so the page must list what brings it.
func TestEveryOperationHasItsExtension(t *testing.T) {
	isRead := func(name string) bool {
		row, found := extension.Find(name)
		return found && row.Support >= extension.Read
	}
	for op := range spv.Op(1<<16 - 1) {
		if op.Info() == nil || ir.Core(op).Operation() == nil {
			continue
		}
		var needs spv.Requirements
		needs.AddOp(op)
		if _, err := needs.Resolve(spv.Version16, isRead); err != nil && slices.ContainsFunc(op.Info().Capabilities, isForKernels) {
			t.Error(err)
		}
	}
}

func isForKernels(c spv.Capability) bool { return !c.Implies(spv.CapabilityShader) }
