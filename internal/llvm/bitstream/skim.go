package bitstream

import "math/bits"

// A Place is where a record starts.
type Place uint64

// Skim is [Reader.NextRecord] for a caller that wants only the code now, and the rest from [Reader.Revisit].
func (r *Reader) Skim() (place Place, found bool) {
	for {
		place = Place(r.at)
		if r.skipUnabbreviated() {
			return place, true
		}
		if entry, defined := r.stepQuickly(); defined != nil {
			r.abbrevs = append(r.abbrevs, defined)
		} else if entry != SubBlock {
			return place, entry == Record
		}
	}
}

func (r *Reader) stepQuickly() (Entry, Abbrev) {
	if r.commonRecord() {
		return Record, nil
	}
	return r.step()
}

// skipUnabbreviated passes the next entry if it is such a record, by counting the chunks that end a number.
func (r *Reader) skipUnabbreviated() bool {
	start := r.at
	if r.fixed(r.block.width) != idUnabbreviated {
		r.at = start
		return false
	}
	r.Code = r.vbr(6)
	left := r.vbr(6)
	r.need(left, 6)
	for left > 0 && r.at <= r.block.end {
		ends := ^window(r.block.data, r.at) & windowMarks
		if count := uint64(bits.OnesCount64(ends)); count < left {
			left, r.at = left-count, r.at+windowChunks*6
			continue
		}
		for ; left > 1; left-- {
			ends &= ends - 1
		}
		left, r.at = 0, r.at+uint64(bits.TrailingZeros64(ends))+1
	}
	r.need(0, 0)
	return true
}

// Revisit reads a record that [Reader.Skim] has found, and stays where it is.
func (r *Reader) Revisit(place Place) {
	at := r.at
	r.at = uint64(place)
	r.stepQuickly()
	r.at = at
}

// Twin returns a reader that can revisit records at the same time as r.
func (r *Reader) Twin() Reader { return Reader{block: r.block, abbrevs: r.abbrevs} }
