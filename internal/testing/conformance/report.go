package conformance

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// A Tally counts the outcomes on one device by one route.
type Tally struct {
	Device string
	Route  Route
	Count  map[Status]int
}

// Tallies sums results, in the order in which each device and route first appears.
func Tallies(results []Result) (tallies []Tally) {
	for _, result := range results {
		at := slices.IndexFunc(tallies, func(t Tally) bool { return t.Device == result.Device && t.Route == result.Route })
		if at < 0 {
			at, tallies = len(tallies), append(tallies, Tally{result.Device, result.Route, map[Status]int{}})
		}
		tallies[at].Count[result.Status]++
	}
	return tallies
}

// Percent is the share that passed, of the programs that count: neither skipped nor the driver's fault. With none, it
// is zero.
func (t Tally) Percent() float64 {
	return 100 * float64(t.Count[Pass]) / float64(max(1, t.Count[Pass]+t.Count[Fail]))
}

// Table lays out tallies for a terminal.
func Table(tallies []Tally) string {
	var table strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	rows := "device\troute\tpass\tfail\tdriver\tskip\trate\n"
	for _, t := range tallies {
		rows += fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d\t%.1f%%\n", t.Device, t.Route, t.Count[Pass], t.Count[Fail], t.Count[Driver], t.Count[Skip], t.Percent())
	}
	_, _ = w.Write([]byte(rows)) // a strings.Builder cannot fail
	_ = w.Flush()
	return table.String()
}
