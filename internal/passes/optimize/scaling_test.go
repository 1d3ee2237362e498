package optimize_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
)

// shapes are pieces of code that a function repeats, or nests. In them # is the number of the piece, and $ that of the next.
var shapes = []struct{ name, opening, closing string }{
	{"arithmetic", "%v$ = mul i32 %v#, %x", ""},
	{"memory", "%g# = getelementptr i32, ptr addrspace(1) %p, i32 %v#  store i32 #, ptr addrspace(1) %g#  %v$ = load i32, ptr addrspace(1) %p", ""},
	{"branches", `br label %t#  t#: %c# = icmp ult i32 %v#, %x  br i1 %c#, label %y#, label %n#
		y#: store i32 #, ptr addrspace(1) %p  br label %n#  n#: %v$ = phi i32 [%v#, %t#], [#, %y#]`, ""},
	{"nested branches", "%v$ = mul i32 %v#, %x  %c# = icmp ult i32 %v$, #  br i1 %c#, label %y#, label %n#  y#:",
		"store i32 #, ptr %a  br label %n#  n#:"},
	{"early exits", "%v$ = mul i32 %v#, %x  store i32 %v$, ptr %a  %c# = icmp ult i32 %v$, #  br i1 %c#, label %end, label %y#  y#:", ""},
	{"loops", `br label %e#  e#: br label %t#  t#: %i# = phi i32 [0, %e#], [%j#, %t#]  %s# = phi i32 [%v#, %e#], [%v$, %t#]
		%g# = getelementptr i32, ptr addrspace(1) %p, i32 %i#  %l# = load i32, ptr addrspace(1) %g#  %v$ = add i32 %s#, %l#
		%j# = add i32 %i#, 1  %c# = icmp slt i32 %j#, %x  br i1 %c#, label %t#, label %d#  d#:`, ""},
	{"long loops", `br label %e#  e#: br label %t#  t#: %i# = phi i32 [0, %e#], [%j#, %t#]  %s# = phi i32 [%v#, %e#], [%v$, %t#]
		%v$ = mul i32 %s#, %x  %j# = add i32 %i#, 1  %c# = icmp slt i32 %j#, 1000000  br i1 %c#, label %t#, label %d#  d#:`, ""},
	{"nested loops", "br label %e#  e#: br label %t#  t#: %i# = phi i32 [0, %e#], [%j#, %l#]  %v$ = add i32 %v#, %i#  store i32 %v$, ptr addrspace(1) %p",
		"br label %l#  l#: %j# = add i32 %i#, 1  %c# = icmp slt i32 %j#, 2  br i1 %c#, label %t#, label %d#  d#:"},
}

func repeated(opening, closing string, count int) string {
	var code strings.Builder
	write := func(piece string, i int) {
		code.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "$", fmt.Sprint(i+1)).Replace(piece) + "\n")
	}
	code.WriteString("define i32 @f(ptr addrspace(1) %p, i32 %x, i32 %v0) { %a = alloca i32\n")
	for i := range count {
		write(opening, i)
	}
	write("store i32 %v#, ptr %a", count)
	for i := range count {
		write(closing, count-1-i)
	}
	return code.String() + "br label %end  end: %r = load i32, ptr %a  ret i32 %r }"
}

// BenchmarkScaling reports by how much the time for a piece grows when there are eight times as many. 1 is linear.
func BenchmarkScaling(b *testing.B) {
	const few, many = 1000, 8000
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			spent := map[int]time.Duration{}
			for b.Loop() {
				for _, count := range []int{few, many} {
					m := parse(b, repeated(shape.opening, shape.closing, count))
					start := time.Now()
					optimize.Run(b.Context(), m, optimize.Options{Effort: optimize.Full})
					spent[count] += time.Since(start) / time.Duration(count)
				}
			}
			b.ReportMetric(float64(spent[many])/float64(spent[few]), "growth")
		})
	}
}
