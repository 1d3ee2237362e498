package intern

import (
	"slices"
	"strconv"
	"testing"
)

func TestStringsKeepTheOrderOfFirstUse(t *testing.T) {
	var table Strings
	for round := range 2 {
		for i := range 5000 {
			if place, isNew := table.Add(strconv.Itoa(i)); place != i || isNew != (round == 0) {
				t.Fatalf("in round %d, %d is at %d (new: %t)", round, i, place, isNew)
			}
		}
	}
}

func TestEqualHashesAreToldApart(t *testing.T) {
	var index Index
	for range 2 {
		var list, places []int
		for _, item := range []int{7, 8, 7, 9, 8} {
			place, isNew := index.Place(0, len(list), func(place int) bool { return list[place] == item })
			if places = append(places, place); isNew {
				list = Append(list, item)
			}
		}
		if !slices.Equal(places, []int{0, 1, 0, 2, 1}) {
			t.Errorf("got %v", places)
		}
		index.Clear()
	}
}
