package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/host"
)

// A program is OpenCL C with a header that says how to test it.
type program struct {
	sourcePath                 string
	buildOptions               []string
	expectBuildFail            bool
	minVersion, maxVersion     string   // of OpenCL C, as "1.2"; empty for no bound
	required                   []string // extensions and features
	deviceRegex, platformRegex *regexp.Regexp
	tests                      []*test
}

// A test is one launch, with the results that it must give.
type test struct {
	name, kernel          string
	dimensions            int
	global, local, offset []int
	expectFail            bool
	in, out               map[int]*argument
	printed               []string // lines, in any order; nil if the output is not checked
}

const (
	headerStart = "/*!"
	headerEnd   = "!*/"
)

// Find lists the programs among paths. A folder stands for all of its .program_test files, and those of its .cl files
// that have a header.
func Find(paths ...string) (programs []string, err error) {
	for _, root := range paths {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			found := path == root || filepath.Ext(path) == ".program_test"
			if !found && filepath.Ext(path) == ".cl" {
				var source []byte
				source, err = os.ReadFile(path)
				found = strings.Contains(string(source), headerStart)
			}
			if found {
				programs = append(programs, path)
			}
			return err
		}))
	}
	return programs, err
}

func readProgram(path string) (*program, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseProgram(path, string(text))
}

func parseProgram(path, text string) (*program, error) {
	p, header, line := &program{sourcePath: path}, text, 0
	if filepath.Ext(path) != ".program_test" {
		before, rest, _ := strings.Cut(text, headerStart)
		var closed bool
		if header, _, closed = strings.Cut(rest, headerEnd); !closed {
			return nil, fmt.Errorf("%s: no header between %s and %s", path, headerStart, headerEnd)
		}
		line = strings.Count(before, "\n")
	}
	defaults := &test{dimensions: 1, global: []int{1}}
	current, entry := defaults, ""
	for text := range strings.Lines(header) {
		line++
		text, continued := strings.CutSuffix(withoutComment(text), `\`)
		if entry += text + " "; continued {
			continue
		}
		var err error
		switch entry = strings.TrimSpace(entry); entry {
		case "", "[config]":
		case "[test]":
			fresh := *defaults
			fresh.name, fresh.in, fresh.out = fmt.Sprint("test ", len(p.tests)+1), map[int]*argument{}, map[int]*argument{}
			current, p.tests = &fresh, append(p.tests, &fresh)
		default:
			err = p.set(current, current == defaults, entry)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		entry = ""
	}
	for _, t := range p.tests {
		if err := t.check(); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, t.name, err)
		}
	}
	return p, nil
}

func withoutComment(line string) string {
	if !strings.HasPrefix(strings.TrimSpace(line), "expect_printf") {
		line, _, _ = strings.Cut(line, "#")
	}
	return strings.TrimSpace(line)
}

func (p *program) set(t *test, inConfig bool, entry string) (err error) {
	key, value, ok := strings.Cut(entry, ":")
	if !ok {
		return fmt.Errorf("%.40q is neither a section nor KEY: VALUE", entry)
	}
	switch key, value = strings.TrimSpace(key), strings.TrimSpace(value); {
	case key == "name":
		t.name = value
	case key == "kernel_name":
		t.kernel = value
	case key == "expect_test_fail":
		t.expectFail, err = strconv.ParseBool(value)
	case key == "dimensions":
		t.dimensions, err = strconv.Atoi(value)
	case key == "global_size":
		t.global, err = parseSizes(value)
	case key == "local_size":
		t.local, err = parseSizes(value)
	case key == "global_offset":
		t.offset, err = parseSizes(value)
	case inConfig:
		err = p.configure(key, value)
	case key == "arg_in":
		err = addArgument(t.in, value)
	case key == "arg_out":
		err = addArgument(t.out, value)
	case key == "expect_printf":
		t.printed = append(t.printed, value)
	default:
		err = errors.New("unknown key in [test]")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

func (p *program) configure(key, value string) (err error) {
	switch key {
	case "build_options":
		p.buildOptions = strings.Fields(value)
	case "expect_build_fail":
		p.expectBuildFail, err = strconv.ParseBool(value)
	case "program_source_file":
		p.sourcePath = filepath.Join(filepath.Dir(p.sourcePath), value)
	case "clc_version_min":
		p.minVersion, err = parseVersion(value)
	case "clc_version_max":
		p.maxVersion, err = parseVersion(value)
	case "require_device_extensions", "require_platform_extensions":
		p.required = append(p.required, strings.Fields(value)...)
	case "need_image_support":
		var needed bool
		if needed, err = strconv.ParseBool(value); needed {
			p.required = append(p.required, "__opencl_c_images")
		}
	case "device_regex":
		p.deviceRegex, err = regexp.Compile(value)
	case "platform_regex":
		p.platformRegex, err = regexp.Compile(value)
	default:
		err = errors.New("unknown key in [config]")
	}
	return err
}

func parseVersion(value string) (string, error) {
	if _, err := strconv.ParseUint(value, 10, 8); err != nil || len(value) != 2 {
		return "", fmt.Errorf("%q is not two digits, such as 12", value)
	}
	return value[:1] + "." + value[1:], nil
}

func parseSizes(value string) (sizes []int, err error) {
	if strings.EqualFold(value, "NULL") {
		return nil, nil
	}
	for field := range strings.FieldsSeq(value) {
		size, err := strconv.ParseUint(field, 0, 62)
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, int(size))
	}
	return sizes, nil
}

func (t *test) check() error {
	if t.kernel == "" {
		return errors.New("no kernel_name")
	}
	if t.dimensions < 1 || t.dimensions > 3 || len(t.global) == 0 {
		return errors.New("a launch needs a global_size and one to three dimensions")
	}
	for _, sizes := range []*[]int{&t.global, &t.local, &t.offset} {
		if *sizes != nil && len(*sizes) < t.dimensions {
			return fmt.Errorf("the sizes %v do not fill %d dimensions", *sizes, t.dimensions)
		}
		*sizes = (*sizes)[:min(len(*sizes), t.dimensions)]
	}
	for index, out := range t.out {
		if out.Data == nil || out.Kind != BufferArg && out.Kind != ImageArg {
			return fmt.Errorf("arg_out %d must be a buffer or an image, with values", index)
		}
		if in := t.in[index]; in != nil && in.Data != nil && (in.Kind != out.Kind || len(in.Data) != len(out.Data)) {
			return fmt.Errorf("arg_in and arg_out %d differ in kind or size", index)
		}
	}
	for index := range t.argumentCount() {
		if t.in[index] == nil && t.out[index] == nil {
			return fmt.Errorf("argument %d is missing", index)
		}
	}
	return nil
}

func (t *test) argumentCount() (count int) {
	for _, arguments := range []map[int]*argument{t.in, t.out} {
		for index := range arguments {
			count = max(count, index+1)
		}
	}
	return count
}

// unmet says why a device cannot run the program, or is empty if it can.
func (p *program) unmet(d *host.Device) string {
	for _, name := range p.required {
		if !slices.Contains(d.Extensions, name) {
			return "needs " + name
		}
	}
	switch {
	case p.deviceRegex != nil && !p.deviceRegex.MatchString(d.Name):
		return "is for devices that match " + p.deviceRegex.String()
	case p.platformRegex != nil && !p.platformRegex.MatchString(d.Platform):
		return "is for platforms that match " + p.platformRegex.String()
	case p.language(d) == "":
		return "needs another version of OpenCL C"
	}
	return ""
}

// language picks the version of OpenCL C: the first from 1.2 on that suits both the program and the device.
func (p *program) language(d *host.Device) string {
	least, most := p.minVersion, cmp.Or(p.maxVersion, "9.9")
	for _, option := range p.buildOptions {
		if version, ok := strings.CutPrefix(option, "-cl-std=CL"); ok {
			least, most = version, version
		}
	}
	for _, version := range [...]string{"1.2", "2.0", "3.0", "1.1", "1.0"} {
		// A device with no compiler of its own takes whatever clang does.
		if version >= least && version <= most && (len(d.OpenCLC) == 0 || slices.Contains(d.OpenCLC, version)) {
			return version
		}
	}
	return ""
}
