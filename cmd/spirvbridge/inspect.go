package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/internal/specconst"
	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "show a module's kernels, and what it needs of a device",
		ArgsUsage: "FILE...",
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "write JSON"},
			&cli.IntFlag{Name: "device", Base: 10, Usage: "say what device `N` lacks, and which functions need it", DefaultText: "none"},
		}, programFlags()...),
		Action: inspect,
	}
}

// These types are the JSON that inspect writes.
type (
	inspection struct {
		Version       string           `json:"version"`
		AddressBits   int              `json:"addressBits"`
		Capabilities  []string         `json:"capabilities"`
		Extensions    []string         `json:"extensions"`
		Kernels       []kernelReport   `json:"kernels"`
		SpecConstants []constantReport `json:"specConstants,omitempty"`
		Imports       []symbolReport   `json:"imports,omitempty"`
		Exports       []symbolReport   `json:"exports,omitempty"`
		Device        *deviceReport    `json:"device,omitempty"`
	}
	kernelReport struct {
		Name      string           `json:"name"`
		Signature string           `json:"signature"`
		LocalSize []int            `json:"localSize,omitempty"`
		Arguments []argumentReport `json:"arguments"`
	}
	argumentReport struct {
		Name     string               `json:"name,omitempty"`
		Kind     translator.ParamKind `json:"kind"`
		Type     string               `json:"type"`
		Size     int                  `json:"size,omitempty"`
		Fields   []fieldReport        `json:"fields,omitempty"`
		ReadOnly bool                 `json:"readOnly,omitempty"`
	}
	fieldReport struct {
		Offset int    `json:"offset"`
		Type   string `json:"type"`
	}
	constantReport struct {
		ID      uint32 `json:"id"`
		Type    string `json:"type"`
		Default string `json:"default"`
	}
	symbolReport struct {
		Name     string `json:"name"`
		Readable string `json:"readable"`
		Variable bool   `json:"variable,omitempty"`
		UsedBy   string `json:"usedBy,omitempty"`
	}
	deviceReport struct {
		Name  string `json:"name"`
		Lacks []lack `json:"lacks"`
	}
	lack struct {
		Kind      string   `json:"kind"`
		Name      string   `json:"name"`
		Functions []string `json:"functions,omitempty"`
	}
)

func inspect(c *cli.Context) error {
	if err := needFiles(c); err != nil {
		return err
	}
	var device *host.Device
	var err error
	var options translator.SPIRVOptions
	if c.IsSet("device") {
		if device, err = chosenDevice(c); err != nil {
			return err
		}
		options = optionsFor(device)
	}
	program, err := readProgram(c)
	if err != nil {
		return err
	}
	m, err := asSPIRV(c.Context, program, options)
	if err != nil {
		return err
	}
	report := inspection{
		Version: m.needs.Version.String(), AddressBits: m.AddressBits(),
		Capabilities: names(m.needs.Capabilities), Extensions: names(m.needs.Extensions), Kernels: []kernelReport{},
	}
	for _, k := range m.Kernels() {
		report.Kernels = append(report.Kernels, describeKernel(k))
	}
	for _, each := range m.SpecConstants() {
		report.SpecConstants = append(report.SpecConstants, constantReport{each.ID, each.Type, specconst.Format(each)})
	}
	report.Imports, report.Exports = describeSymbols(m.Imports()), describeSymbols(m.Exports())
	if device != nil {
		report.Device = &deviceReport{device.String(), lacks(m.needs, device)}
	}
	if c.Bool("json") {
		encoder := json.NewEncoder(c.App.Writer)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}
	return output(c, report.String())
}

func describeSymbols(symbols []translator.Symbol) (reports []symbolReport) {
	for _, s := range symbols {
		reports = append(reports, symbolReport{s.Name, s.String(), s.Variable, s.UsedBy})
	}
	return reports
}

func describeKernel(k translator.Kernel) kernelReport {
	report := kernelReport{k.Name, k.String(), k.LocalSize, []argumentReport{}}
	for _, p := range k.Params {
		argument := argumentReport{Name: p.Name, Kind: p.Kind, Type: p.Type.Name, Size: p.Type.Size, ReadOnly: p.ReadOnly}
		if p.Type.Kind == cltype.KindStruct {
			for _, f := range p.Type.Fields {
				argument.Fields = append(argument.Fields, fieldReport{f.Offset, f.Type.Name})
			}
		}
		report.Arguments = append(report.Arguments, argument)
	}
	return report
}

// lacks lists what a module declares and a device does not report. Versions and extensions matter only to a driver
// that reads SPIR-V itself.
func lacks(m *translator.Requirements, d *host.Device) []lack {
	found := []lack{}
	if m.AddressBits != d.AddressBits {
		found = append(found, lack{Kind: "addressing", Name: fmt.Sprintf("Physical%d", m.AddressBits)})
	}
	if d.SPIRVVersion != 0 && m.Version > d.SPIRVVersion {
		found = append(found, lack{"version", m.Version.String(), m.VersionUsers(d.SPIRVVersion)})
	}
	for _, wanted := range m.Capabilities {
		if !slices.ContainsFunc(d.Capabilities, func(have spirvmodule.Capability) bool { return have.Implies(wanted) }) {
			found = append(found, lack{"capability", wanted.String(), m.CapabilityUsers(wanted)})
		}
	}
	for _, wanted := range m.Extensions {
		if d.SPIRVVersion != 0 && !slices.Contains(d.SPIRVExtensions, wanted) {
			found = append(found, lack{"extension", wanted, m.ExtensionUsers(wanted)})
		}
	}
	return found
}

func (l lack) String() string {
	text := l.Kind + " " + fault.Printable(l.Name)
	if len(l.Functions) > 0 {
		text += ", needed by " + printableList(l.Functions)
	}
	return text
}

func printableList(items []string) string {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = fault.Printable(item)
	}
	return list(items)
}

func (r inspection) String() string {
	lines := []string{
		fmt.Sprintf("SPIR-V %s, %d-bit addresses", r.Version, r.AddressBits),
		"capabilities: " + list(r.Capabilities),
		"extensions: " + printableList(r.Extensions),
	}
	for _, k := range r.Kernels {
		lines = append(lines, k.Signature)
		if k.LocalSize != nil {
			lines = append(lines, "   required work-group size: "+list(k.LocalSize))
		}
		for _, a := range k.Arguments {
			var fields []string
			for _, f := range a.Fields {
				fields = append(fields, fmt.Sprintf("%s at %d", fault.Printable(f.Type), f.Offset))
			}
			if fields != nil {
				lines = append(lines, fmt.Sprintf("   %s has %d bytes: %s", fault.Printable(a.Type), a.Size, list(fields)))
			}
		}
	}
	lines = append(lines, r.linkage()...)
	switch d := r.Device; {
	case d != nil && len(d.Lacks) == 0:
		lines = append(lines, d.Name+" has all that the module needs")
	case d != nil:
		lines = append(lines, d.Name+" lacks:\n   "+strings.Join(names(d.Lacks), "\n   "))
	}
	return strings.Join(lines, "\n") + "\n"
}

// linkage returns the lines on what is left to set and to link.
func (r inspection) linkage() (lines []string) {
	for _, each := range r.SpecConstants {
		lines = append(lines, fmt.Sprintf("specialization constant %d:%s:%s", each.ID, each.Type, each.Default))
	}
	for _, each := range r.Imports {
		lines = append(lines, fmt.Sprintf("imports %s, used by %s", fault.Printable(each.Readable), fault.Printable(mangling.Readable(each.UsedBy))))
	}
	isKernel := map[string]bool{}
	for _, k := range r.Kernels {
		isKernel[k.Name], isKernel[link.KernelBodyPrefix+k.Name] = true, true
	}
	for _, each := range r.Exports {
		if !isKernel[each.Name] {
			lines = append(lines, "exports "+fault.Printable(each.Readable))
		}
	}
	return lines
}
