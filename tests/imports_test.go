package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/spirvbridge/spirvbridge/"

// layers are the table in docs/architecture.md, from the top. A package may import from its own folder tree, and from
// lower layers. A name covers the packages below it, unless a longer name does.
var layers = [][]string{
	{"tests"},
	{testRigs},
	{"cmd", "capi"},
	{"host"},
	{"translator"},
	{"reader", "writer", "lower"},
	{"ocl"},
	{"internal/passes", "internal/debuginfo"},
	{"internal/llvm"},
	{"internal/ir", "internal/target"},
	{"internal/parallel", "internal/clang"},
	{"internal/fault", "internal/opencl", "internal/version"},
	{"spirvmodule", "mangling", "internal/prefault", "internal/intern", "internal/slab"},
	{"internal/extension"},
}

// testRigs lie above the product, so that only tests can import them.
const testRigs = "internal/testing"

func layerOf(t *testing.T, path string) (layer int, tree string) {
	for i, names := range layers {
		for _, name := range names {
			if strings.HasPrefix(path+"/", name+"/") && len(name) > len(tree) {
				layer, tree = i, name
			}
		}
	}
	if tree == "" {
		t.Errorf("%s is in no layer: add it here and to docs/architecture.md", path)
	}
	return layer, tree
}

func goList(t *testing.T, args ...string) []string {
	output, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestImportsPointDown(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../...") {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], modulePath)
		layer, tree := layerOf(t, importer)
		for _, path := range paths[1:] {
			if imported, ours := strings.CutPrefix(path, modulePath); ours {
				if otherLayer, otherTree := layerOf(t, imported); otherLayer <= layer && otherTree != tree {
					t.Errorf("%s imports %s, which is not below it", importer, imported)
				}
			}
		}
	}
}

func TestNoCommandLinksLLIR(t *testing.T) {
	for _, path := range goList(t, "-deps", "../cmd/...") {
		if strings.Contains(path, "llir") {
			t.Errorf("a command imports %s", path)
		}
	}
}

func TestTheDropInCommandStaysLight(t *testing.T) {
	imports := goList(t, "-deps", "../cmd/llvm-spirv")
	if !slices.Contains(imports, modulePath+"translator") {
		t.Fatalf("these are not its imports: %v", imports)
	}
	for _, path := range imports {
		for _, heavy := range []string{modulePath + "host", "purego", "npyio", "runtime/cgo", "urfave", "regexp", "text/template"} {
			if strings.Contains(path, heavy) {
				t.Errorf("cmd/llvm-spirv imports %s", path)
			}
		}
	}
}
