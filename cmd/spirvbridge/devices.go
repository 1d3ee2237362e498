package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/translator"
)

func devicesCommand() *cli.Command {
	return &cli.Command{
		Name:   "devices",
		Usage:  "list the OpenCL and CUDA devices, and what they accept",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "list capabilities and extensions too"}},
		Action: listDevices,
	}
}

func listDevices(c *cli.Context) error {
	if c.Args().Present() {
		return fmt.Errorf("devices takes no file; try spirvbridge inspect --device N %s", c.Args().First())
	}
	devices, problem := host.Survey()
	if len(devices) == 0 {
		return problem
	}
	text := ""
	for i, d := range devices {
		spirv := "none"
		if d.SPIRVVersion != 0 {
			spirv = "up to " + d.SPIRVVersion.String()
		}
		text += fmt.Sprintf("%d: %s\n", i, d) + field("driver", d.Driver) + field("routes", list(d.Routes)) +
			field("SPIR-V", spirv) + field("OpenCL C", list(d.OpenCLC))
		if d.Target != "" {
			text += field("target", d.Target)
		}
		if c.Bool("verbose") {
			text += field("capabilities", list(d.Capabilities)) + field("SPIR-V extensions", list(d.SPIRVExtensions)) +
				field("OpenCL extensions", list(d.Extensions))
		}
	}
	if problem != nil {
		text += fmt.Sprintf("not listed: %v\n", problem)
	}
	return output(c, text)
}

func field(name, value string) string { return "   " + name + ": " + value + "\n" }

func names[T any](items []T) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return texts
}

func list[T any](items []T) string { return cmp.Or(strings.Join(names(items), ", "), "none") }

// chosenDevice returns the device that --device names, or the first.
func chosenDevice(c *cli.Context) (*host.Device, error) {
	devices, problem := host.Survey()
	if len(devices) == 0 {
		return nil, problem
	}
	index := c.Int("device")
	if index < 0 || index >= len(devices) {
		return nil, errors.Join(fmt.Errorf("no device %d: spirvbridge devices lists 0 to %d", index, len(devices)-1), problem)
	}
	return devices[index], nil
}

// optionsFor asks for SPIR-V that a device reads as it is.
func optionsFor(d *host.Device) translator.SPIRVOptions {
	if d.SPIRVVersion == 0 && d.Target != "" { // we lower it ourselves, and these promises make addresses cheaper
		return translator.SPIRVOptions{Extensions: []string{"SPV_KHR_no_integer_wrap_decoration"}}
	}
	return translator.SPIRVOptions{MaxVersion: d.SPIRVVersion, Extensions: d.SPIRVExtensions}
}
