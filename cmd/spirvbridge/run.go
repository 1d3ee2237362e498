package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/translator"
)

// launchFlags are the flags that describe a launch.
func launchFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "kernel", Usage: "launch the kernel `NAME`", DefaultText: "the only one"},
		&cli.IntFlag{Name: "device", Base: 10, Usage: "use device `N`, as devices numbers them"},
		&cli.StringFlag{Name: "route", Usage: "load the module by `ROUTE`: il, source, spir, ptx, cuda or amdgpu", DefaultText: "the first of the device's that can take it"},
		&cli.StringFlag{Name: "build-options", Usage: "build it with these `OPTIONS` of clBuildProgram, beside any -cl-* flags"},
		&cli.StringFlag{Name: "global", Usage: "launch `X[,Y,Z]` work-items"},
		&cli.StringFlag{Name: "local", Usage: "in work-groups of `X[,Y,Z]`", DefaultText: "the kernel's required size, or the driver's choice"},
		&cli.StringFlag{Name: "offset", Usage: "start the global ids at `X[,Y,Z]`"},
		&cli.StringSliceFlag{Name: "arg", KeepSpace: true, Usage: "the next argument's `VALUE`: a number, [a,list], FILE.npy, zeros:N or local:BYTES"},
	}
}

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "launch a kernel, and print the buffers that it may write",
		ArgsUsage: "FILE...",
		Flags: append(append(launchFlags(),
			&cli.StringFlag{Name: "save", Usage: "write those buffers into `FOLDER` as NAME.npy, and do not print them"},
			&cli.BoolFlag{Name: "time", Usage: "report the kernel's time on the device"},
			relaxedFlag(),
		), programFlags()...),
		Action: run,
	}
}

func run(c *cli.Context) error {
	if err := needFiles(c); err != nil {
		return err
	}
	l, err := newLauncher(c)
	if err != nil {
		return err
	}
	m, err := l.readProgram()
	if err != nil {
		return err
	}
	arguments, err := l.arguments(m)
	if err != nil {
		return err
	}
	result, err := l.launch(m, arguments)
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, buffer := range result.written {
		if folder := c.String("save"); folder == "" {
			buffer.print(&text)
		} else if err := buffer.save(folder, &text); err != nil {
			return err
		}
	}
	if c.Bool("time") {
		fmt.Fprintf(&text, "time: %v on %s, by the %s route\n", result.elapsed, l.device, result.route)
	}
	return output(c, text.String())
}

// A launcher launches the kernel that the flags describe.
type launcher struct {
	c      *cli.Context
	device *host.Device
	work   host.Range
}

func newLauncher(c *cli.Context) (l *launcher, err error) {
	if !c.IsSet("global") {
		return nil, errors.New("give the number of work-items with --global X[,Y,Z]")
	}
	l = &launcher{c: c}
	for _, flag := range [...]struct {
		name  string
		sizes *[]int
	}{{"global", &l.work.Global}, {"local", &l.work.Local}, {"offset", &l.work.Offset}} {
		if !c.IsSet(flag.name) {
			continue
		}
		for text := range strings.SplitSeq(c.String(flag.name), ",") {
			size, err := strconv.Atoi(strings.TrimSpace(text))
			if err != nil {
				return nil, fmt.Errorf("--%s takes X[,Y,Z], and got %q", flag.name, c.String(flag.name))
			}
			*flag.sizes = append(*flag.sizes, size)
		}
	}
	l.device, err = chosenDevice(c)
	return l, err
}

// readProgram returns the files as the device will get them, so that the sizes of arguments are final.
func (l *launcher) readProgram() (spirvModule, error) {
	m, err := readProgram(l.c)
	if err != nil {
		return spirvModule{}, err
	}
	executable, err := m.Executable(l.c.Context, translator.ExecutableOptions{DriverDefines: host.DriverMayDefine})
	if err != nil {
		return spirvModule{}, fmt.Errorf("%s: %w", m.Name(), err)
	}
	return asSPIRV(l.c.Context, executable, optionsFor(l.device))
}

func (l *launcher) arguments(m spirvModule) ([]argument, error) {
	kernel, err := m.Kernel(l.c.String("kernel"))
	if err != nil {
		return nil, fmt.Errorf("--kernel: %w", err)
	}
	return parseArguments(kernel, l.c.StringSlice("arg"))
}

type launchResult struct {
	written []argument // with the data that the kernel left, and names that are distinct and safe for files
	elapsed time.Duration
	route   host.Route
}

func (l *launcher) launch(m spirvModule, arguments []argument) (result launchResult, err error) {
	context, err := l.device.Open()
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, context.Close()) }()
	options := host.LoadOptions{Route: host.Route(l.c.String("route")), Tuning: tuning(l.c)}
	options.BuildOptions += " " + l.c.String("build-options")
	program, err := context.LoadModule(l.c.Context, m.Module, options)
	if err != nil {
		for _, missing := range lacks(m.needs, l.device) {
			err = fmt.Errorf("%w\nthe device lacks %s", err, missing)
		}
		return result, err
	}
	passed := make([]host.Arg, len(arguments))
	for i := range arguments {
		if passed[i], err = arguments[i].toDevice(context); err != nil {
			return result, fmt.Errorf("argument %d: %w", i, err)
		}
	}
	result.route = program.Route
	if result.elapsed, err = program.Launch(l.c.String("kernel"), l.work, passed...); err != nil {
		return result, err
	}
	plainName, taken := regexp.MustCompile(`^[A-Za-z_]\w{0,99}$`), map[string]bool{}
	for i, a := range arguments {
		memory, ok := passed[i].(*host.Memory)
		if !ok || a.ReadOnly {
			continue
		}
		if !plainName.MatchString(a.Name) {
			a.Name = fmt.Sprint("arg", i)
		}
		for taken[strings.ToLower(a.Name)] { // some file systems ignore case
			a.Name += "_"
		}
		taken[strings.ToLower(a.Name)], a.data = true, make([]byte, len(a.data))
		if err := memory.Read(a.data); err != nil {
			return result, err
		}
		result.written = append(result.written, a)
	}
	return result, nil
}

func (a *argument) element(index int) string { return a.Type.Format(a.data[index*a.Type.Size:]) }

func (a *argument) print(text *strings.Builder) {
	text.WriteString(a.Name + " = [")
	for i := range a.count() {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(a.element(i))
	}
	text.WriteString("]\n")
}

func (a *argument) save(folder string, text *strings.Builder) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	path := filepath.Join(folder, a.Name+".npy")
	fmt.Fprintf(text, "%s: %d of %s in %s\n", a.Name, a.count(), fault.Printable(a.Type.Name), path)
	return a.writeNPY(path)
}
