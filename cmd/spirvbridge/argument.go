package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/translator"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// maxArgumentBytes bounds what a few characters on the command line can make us allocate.
const maxArgumentBytes = min(8<<30, 1<<(strconv.IntSize-1)-1)

// An argument is the text of an --arg, read as its parameter's type.
type argument struct {
	translator.Param
	data   []byte   // of a value, buffer or image; nil for a null pointer
	shape  []int    // of a buffer or image, in elements, outermost first
	direct host.Arg // local memory or a sampler
}

// count is the number of elements in data.
func (a *argument) count() int { return len(a.data) / a.Type.Size }

func parseArguments(kernel translator.Kernel, texts []string) ([]argument, error) {
	if len(texts) != len(kernel.Params) {
		return nil, fmt.Errorf("got %d --arg for the %d parameters of\n  %s", len(texts), len(kernel.Params), kernel)
	}
	arguments := make([]argument, len(texts))
	for i, text := range texts {
		arguments[i].Param = kernel.Params[i]
		if err := arguments[i].parse(text); err != nil {
			return nil, fmt.Errorf("argument %d (%s): %w\n  %s", i, kernel.Params[i], err, kernel)
		}
	}
	return arguments, nil
}

func (a *argument) parse(text string) error {
	switch a.Kind {
	case translator.ParamLocal:
		bytes, ok := strings.CutPrefix(text, "local:")
		size, err := cltype.Int.Parse(bytes)
		if !ok || err != nil || cltype.Int.ToInt(size) <= 0 {
			return errors.New("expected local:BYTES")
		}
		a.direct = host.Local(size)
		return nil
	case translator.ParamSampler:
		return a.parseSampler(text)
	case translator.ParamImage:
		return a.parseImage(text)
	case translator.ParamQueue:
		if text != "queue" {
			return errors.New(`expected "queue"`)
		}
		return nil
	case translator.ParamPipe:
		return errors.New("a pipe needs a kernel at each end, and run launches one; use the host package")
	}
	if text == "null" && a.Kind != translator.ParamValue {
		return nil
	}
	size := a.Type.Size
	if err := a.parseData(text); err != nil {
		return err
	}
	if a.Kind == translator.ParamValue && len(a.data) != size {
		return fmt.Errorf("expected one value of %d bytes, and got %d bytes", size, len(a.data))
	}
	return nil
}

// parseData reads numbers, zeros:N or a .npy file. A type and a colon before any of them replace the kernel's type.
func (a *argument) parseData(text string) error {
	if name, rest, ok := strings.Cut(text, ":"); ok && cltype.Named(name) != nil {
		a.Type, text = cltype.Named(name), rest
	}
	if a.Type.Numbers == 0 {
		return errors.New("the module does not say what it points to: put a type first, as in float:[1,2]")
	}
	if cmdline.Extension(text) == ".npy" {
		return a.readNPY(text)
	}
	if sizes, ok := strings.CutPrefix(text, "zeros:"); ok {
		return a.zeros(sizes)
	}
	if strings.HasPrefix(text, "local:") {
		return errors.New("local:BYTES is only for a local pointer")
	}
	return a.parseNumbers(text)
}

// zeros reads a count of elements, or sizes such as 640x480, which are written innermost first.
func (a *argument) zeros(sizes string) error {
	total := a.Type.Size
	for text := range strings.SplitSeq(sizes, "x") {
		size, err := strconv.Atoi(text)
		if err != nil || size < 1 || size > maxArgumentBytes/total {
			return fmt.Errorf("zeros:%s needs a positive count, for at most %d bytes", sizes, maxArgumentBytes)
		}
		total, a.shape = total*size, append([]int{size}, a.shape...)
	}
	a.data = make([]byte, total)
	return nil
}

// parseNumbers takes the numbers in order. Brackets may group them for the reader, but only have to match.
func (a *argument) parseNumbers(text string) error {
	if strings.Count(text, "[") != strings.Count(text, "]") {
		return errors.New("the brackets do not match")
	}
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r == '[' || r == ']' || r == ',' || unicode.IsSpace(r) })
	if len(numbers) == 0 || len(numbers)%a.Type.Numbers != 0 {
		return fmt.Errorf("got %d numbers, and each %s takes %d", len(numbers), fault.Printable(a.Type.Name), a.Type.Numbers)
	}
	if a.Kind != translator.ParamValue && !strings.HasPrefix(strings.TrimSpace(text), "[") {
		return errors.New("a buffer takes a list in brackets, zeros:N or a .npy file")
	}
	count := len(numbers) / a.Type.Numbers
	a.data, a.shape = make([]byte, count*a.Type.Size), []int{count}
	for offset, scalar := range a.Type.Scalars(count) {
		bits, err := scalar.Parse(numbers[0])
		if err != nil {
			return err
		}
		scalar.Store(a.data[offset:], bits)
		numbers = numbers[1:]
	}
	return nil
}

func (a *argument) parseSampler(text string) error {
	var sampler host.Sampler
	words, ok := strings.CutPrefix(text, "sampler:")
	if !ok {
		return errors.New("expected sampler: and a list such as linear,normalized,clamp_to_edge")
	}
	for word := range strings.SplitSeq(words, ",") {
		switch word {
		case "nearest", "":
		case "linear":
			sampler.Linear = true
		case "normalized":
			sampler.Normalized = true
		default:
			sampler.Addressing = strings.ToUpper(word)
		}
	}
	a.direct = sampler
	return nil
}

// parseImage reads the RGBA pixels of a 2D image.
func (a *argument) parseImage(text string) error {
	if !strings.HasSuffix(a.Type.Name, "image2d_t") {
		return errors.New("run takes only 2D images; the host package has the others")
	}
	a.Type = cltype.VectorOf(cltype.Float, 4)
	if err := a.parseData(text); err != nil {
		return err
	}
	if len(a.shape) != 2 || a.Type.Count != 4 || channelType(a.Type.Scalar) == "" {
		return errors.New("an image takes zeros:WIDTHxHEIGHT, or a .npy file of shape (height, width, 4), with pixels of up to 32 bits a channel")
	}
	return nil
}

func channelType(s cltype.Scalar) string {
	return [...]string{
		cltype.Char: "SIGNED_INT8", cltype.UChar: "UNSIGNED_INT8", cltype.Short: "SIGNED_INT16", cltype.UShort: "UNSIGNED_INT16",
		cltype.Int: "SIGNED_INT32", cltype.UInt: "UNSIGNED_INT32", cltype.Half: "HALF_FLOAT", cltype.Float: "FLOAT", cltype.Double: "",
	}[s]
}

// toDevice makes the argument in a context.
func (a *argument) toDevice(context *host.Context) (host.Arg, error) {
	switch {
	case a.Kind == translator.ParamValue:
		return host.Value(a.data), nil
	case a.Kind == translator.ParamQueue:
		return context.DefaultQueue()
	case a.Kind == translator.ParamImage:
		return context.NewImage(host.Image{Width: a.shape[1], Height: a.shape[0], Order: "RGBA", Type: channelType(a.Type.Scalar), Access: a.Access}, a.data)
	case a.data != nil:
		return context.NewBuffer(a.data)
	}
	return a.direct, nil
}
