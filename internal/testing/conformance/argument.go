package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// Bounds on what a header can ask for.
const (
	maxArguments = 256
	maxBytes     = 1 << 28
)

// An argument is an arg_in or arg_out entry. For an arg_out, Data holds the expected values.
type argument struct {
	Arg
	elem      *cltype.Type
	tolerance tolerance
}

func addArgument(arguments map[int]*argument, entry string) error {
	words := strings.Fields(entry)
	if len(words) < 2 {
		return errors.New("expected an index and a type")
	}
	index, err := strconv.Atoi(words[0])
	if err != nil || index < 0 || index >= maxArguments || arguments[index] != nil {
		return fmt.Errorf("%q is not a new argument index", words[0])
	}
	a := new(argument)
	arguments[index] = a
	if words, err = a.cutTolerance(words[1:]); err != nil {
		return err
	}
	switch rest := words[1:]; {
	case words[0] == "queue" && len(rest) == 0:
		a.Kind = QueueArg
		return nil
	case words[0] == "sampler":
		return a.parseSampler(rest)
	case words[0] == "image" && len(rest) > 1:
		return a.parseImage(rest[0], rest[1:])
	case words[0] == "buffer" && len(rest) > 1:
		return a.parseBuffer(rest[0], rest[1:])
	case words[0] == "pipe" && len(rest) == 2:
		if a.Packets, err = a.parseArrayType(rest[0]); err == nil {
			a.Kind, a.Size, a.Pipe = PipeArg, a.elem.Size, rest[1]
		}
		return err
	}
	if err := a.parseType(words[0]); err != nil {
		return err
	}
	return a.fill(1, words[1:])
}

func (a *argument) cutTolerance(words []string) (rest []string, err error) {
	at := slices.Index(words, "tolerance")
	if at < 1 {
		return words, nil
	}
	tail := words[at+1:]
	if a.tolerance.inULPs = len(tail) == 2 && tail[1] == "ulp"; len(tail) != 1 && !a.tolerance.inULPs {
		return nil, errors.New(`expected "tolerance N" or "tolerance N ulp" at the end`)
	}
	a.tolerance.amount, err = strconv.ParseFloat(tail[0], 64)
	return words[:at], err
}

func (a *argument) parseType(name string) error {
	if a.elem = cltype.Named(name); a.elem == nil {
		return fmt.Errorf("unknown type %q", name)
	}
	return nil
}

// parseArrayType reads "float4[16]".
func (a *argument) parseArrayType(word string) (count int, err error) {
	name, length, _ := strings.Cut(strings.TrimSuffix(word, "]"), "[")
	if err := a.parseType(name); err != nil {
		return 0, err
	}
	if count, err = strconv.Atoi(length); err != nil || count < 1 || count > maxBytes/a.elem.Size {
		return 0, fmt.Errorf("%q needs a length from 1 to %d in brackets", word, maxBytes/a.elem.Size)
	}
	return count, nil
}

func (a *argument) parseBuffer(arrayType string, values []string) error {
	count, err := a.parseArrayType(arrayType)
	if err != nil {
		return err
	}
	if len(values) == 1 && strings.EqualFold(values[0], "NULL") {
		a.Kind, a.Size = LocalArg, count*a.elem.Size
		return nil
	}
	a.Kind = BufferArg
	return a.fill(count, values)
}

// properties reads pairs of a name and a value, of which the names must be among those known.
func properties(words []string, known ...string) (map[string]string, error) {
	found := map[string]string{}
	for pair := range slices.Chunk(words, 2) {
		if len(pair) < 2 || !slices.Contains(known, pair[0]) {
			return nil, fmt.Errorf("at %q: expected one of %v, and its value", pair[0], known)
		}
		found[pair[0]] = pair[1]
	}
	return found, nil
}

func (a *argument) parseSampler(words []string) error {
	found, err := properties(words, "normalized_coords", "addressing_mode", "filter_mode")
	if err != nil {
		return err
	}
	filter := strings.ToUpper(found["filter_mode"])
	if filter != "NEAREST" && filter != "LINEAR" {
		return errors.New("filter_mode must be NEAREST or LINEAR")
	}
	a.Kind, a.Sampler.Linear, a.Sampler.Addressing = SamplerArg, filter == "LINEAR", strings.ToUpper(found["addressing_mode"])
	a.Sampler.Normalized, err = strconv.ParseBool(found["normalized_coords"])
	return err
}

func (a *argument) parseImage(pixelType string, words []string) error {
	if err := a.parseType(pixelType); err != nil {
		return err
	}
	at := slices.Index(words, "image_type")
	if at < 0 {
		return errors.New("no image_type after the pixels")
	}
	found, err := properties(words[at:], "image_type", "image_width", "image_height", "image_depth", "image_array_size",
		"image_channel_order", "image_channel_data_type")
	if err != nil {
		return err
	}
	a.Kind, a.Image.Order, a.Image.Type = ImageArg, found["image_channel_order"], found["image_channel_data_type"]
	kind := strings.ToLower(found["image_type"])
	if !slices.Contains([]string{"1d", "2d", "3d", "1d_array", "2d_array"}, kind) {
		return fmt.Errorf("unknown image_type %q", kind)
	}
	pixels := 1
	for _, axis := range [...]struct {
		key  string
		size *int
		used bool
	}{
		{"image_width", &a.Image.Width, true},
		{"image_height", &a.Image.Height, kind[0] > '1'},
		{"image_depth", &a.Image.Depth, kind == "3d"},
		{"image_array_size", &a.Image.Layers, strings.HasSuffix(kind, "array")},
	} {
		if !axis.used {
			continue
		}
		if *axis.size, err = strconv.Atoi(found[axis.key]); err != nil || *axis.size < 1 || *axis.size > maxBytes/a.elem.Size/pixels {
			return fmt.Errorf("%s is missing or out of range", axis.key)
		}
		pixels *= *axis.size
	}
	return a.fill(pixels, words[:at])
}

// fill makes count elements from a full list of numbers, from "repeat" and a pattern, or from "random".
func (a *argument) fill(count int, values []string) error {
	a.Data = make([]byte, count*a.elem.Size)
	switch {
	case len(values) == 1 && strings.EqualFold(values[0], "random"):
		_, err := rand.NewChaCha8([32]byte{}).Read(a.Data)
		return err
	case len(values) > 1 && strings.EqualFold(values[0], "repeat"):
		values = values[1:]
	case len(values) != count*a.elem.Numbers:
		return fmt.Errorf("got %d numbers, but %s[%d] takes %d", len(values), a.elem.Name, count, count*a.elem.Numbers)
	}
	pattern := make([]uint64, len(values))
	for i, text := range values {
		var err error
		if pattern[i], err = parseNumber(a.elem.Scalar, text); err != nil {
			return err
		}
	}
	next := 0
	for offset, scalar := range a.elem.Scalars(count) {
		scalar.Store(a.Data[offset:], pattern[next%len(pattern)])
		next++
	}
	return nil
}

// parseNumber converts as a C cast does: piglit's programs count on numbers that wrap or overflow.
func parseNumber(scalar cltype.Scalar, text string) (uint64, error) {
	if !scalar.IsFloat() {
		return cltype.Long.Parse(text)
	}
	bits, err := cltype.Double.Parse(text)
	return scalar.FromFloat(cltype.Double.ToFloat(bits)), err
}

// A tolerance is the largest distance allowed between a result and the expected value.
type tolerance struct {
	amount float64
	inULPs bool // counted in steps of the expected value's last place
}

func (t tolerance) accepts(scalar cltype.Scalar, got, want uint64, strict bool) bool {
	if got == want {
		return true
	}
	if !scalar.IsFloat() {
		distance := max(got, want) - min(got, want)
		if a, b := scalar.ToInt(got), scalar.ToInt(want); scalar.IsSigned() {
			distance = uint64(max(a, b) - min(a, b))
		}
		return float64(distance) <= t.amount
	}
	const anyValue = 1 << 24 // how piglit writes that a float result is not specified
	value, expected := scalar.ToFloat(got), scalar.ToFloat(want)
	switch {
	case t.amount >= anyValue && scalar != cltype.Double, t.amount > 0 && !t.inULPs && !strict:
		return true
	case math.IsNaN(expected):
		return math.IsNaN(value) || !strict
	case math.IsInf(expected, 0):
		return !math.IsNaN(value) && !strict
	}
	allowed := t.amount
	if t.inULPs {
		step := math.Abs(scalar.ToFloat(want+1) - expected)
		if math.IsInf(step, 0) {
			step = math.Abs(scalar.ToFloat(want-1) - expected)
		}
		allowed *= step
	}
	return math.Abs(value-expected) <= allowed
}

// compare reports the first number in data that is not what the arg_out expects.
func (a *argument) compare(data []byte, strict bool) error {
	index := 0
	for offset, scalar := range a.elem.Scalars(len(a.Data) / a.elem.Size) {
		if got, want := scalar.Load(data[offset:]), scalar.Load(a.Data[offset:]); !a.tolerance.accepts(scalar, got, want, strict) {
			return fmt.Errorf("number %d is %s, expected %s", index, scalar.Format(got), scalar.Format(want))
		}
		index++
	}
	return nil
}
