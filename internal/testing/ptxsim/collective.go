package ptxsim

import "slices"

// A meeting is what a thread brings to a barrier or a warp operation. Threads meet when their keys are equal.
type meeting struct {
	key     meetingKey
	value   uint64
	aligned bool // the whole warp must be at the same instruction
	finish  func(t *thread, party []*thread)
}

type meetingKey struct {
	operation string
	members   uint64 // a warp's member mask, or a barrier's thread count (0 for all)
	barrier   uint64
}

// patience is how many rounds activemask waits for lanes that are still running.
const patience = 256

// wake releases the threads whose meetings are complete, and says whether any thread is left to run.
func (b *block) wake(round int) bool {
	for warp := range slices.Chunk(b.threads, warpSize) {
		wakeWarp(warp)
		wakeConverged(warp, round%patience == patience-1)
	}
	var tried uint64
	for i := range b.threads {
		if t := &b.threads[i]; t.state == atBarrier && tried>>t.key.barrier&1 == 0 {
			tried |= 1 << t.key.barrier
			b.wakeBarrier(t.key)
		}
	}
	b.current = nil
	for i := range b.threads {
		if t := &b.threads[i]; t.state == running {
			return true
		} else if t.state != exited && b.current == nil {
			b.current = t
		}
	}
	if b.current != nil {
		fail("deadlock: the threads that this one waits for are waiting elsewhere")
	}
	return false
}

func release(party []*thread) {
	for _, t := range party {
		if t.finish != nil {
			t.finish(t, party)
		}
		t.state = running
	}
}

func wakeWarp(warp []thread) {
	var storage [warpSize]*thread
	for i := range warp {
		if warp[i].state != atWarpOperation {
			continue
		}
		key, party, complete := warp[i].key, storage[:0], true
		for j := 0; j < len(warp) && complete; j++ {
			if t := &warp[j]; key.members>>j&1 != 0 && t.state != exited {
				party, complete = append(party, t), t.state == atWarpOperation && t.key == key
			}
		}
		if complete {
			release(party)
		}
	}
}

// wakeConverged answers activemask as if the warp reconverged as early as it can: the lanes furthest behind go first.
func wakeConverged(warp []thread, impatient bool) {
	var party []*thread
	for i := range warp {
		switch t := &warp[i]; {
		case t.state == running && !impatient:
			return
		case t.state != atActiveMask:
		case party == nil || slices.Compare(t.path(), party[0].path()) < 0:
			party = append(party[:0], t)
		case slices.Equal(t.path(), party[0].path()):
			party = append(party, t)
		}
	}
	release(party)
}

// path lists the thread's position in each active function, outermost first.
func (t *thread) path() []int {
	var path []int
	for _, caller := range t.frames[:t.depth] {
		path = append(path, caller.pc)
	}
	return append(path, t.pc)
}

// wakeBarrier counts whole warps, as hardware does. Threads that have exited hold nobody up.
func (b *block) wakeBarrier(key meetingKey) {
	var party []*thread
	arrived, all := uint64(0), true
	for warp := range slices.Chunk(b.threads, warpSize) {
		start, whole := len(party), true
		for i := range warp {
			t := &warp[i]
			if t.state != atBarrier || t.key != key {
				whole = whole && t.state == exited
				continue
			}
			party = append(party, t)
			if other := party[start].instruction(); t.aligned && t.instruction() != other {
				b.current = t
				fail("the warp diverges at an aligned barrier: other lanes wait at line %d", other.line)
			}
		}
		if !whole {
			party, all = party[:start], false
		} else if len(party) > start {
			arrived += warpSize
		}
		if key.members != 0 && arrived == key.members {
			release(party)
			return
		}
	}
	if all && (key.members == 0 || key.members == uint64(alignUp(len(b.threads), warpSize))) {
		release(party)
	}
}

func (d *decoder) decodeCollective() action {
	switch d.opcode {
	case "bar", "barrier":
		if d.opcode == "bar" && d.has("warp") {
			return d.warpOperation(sinkSlot, nil)
		}
		return d.decodeBarrier()
	case "activemask":
		to := d.destination(d.typ("b32"))
		m := meeting{finish: func(t *thread, party []*thread) { t.registers[to], _ = ballot(party, 0) }}
		return func(t *thread, _ []uint64) { t.state, t.meeting = atActiveMask, m }
	case "shfl":
		return d.decodeShuffle()
	case "vote":
		return d.decodeVote()
	case "match":
		all, typ := d.require("any", "all") == "all", d.typ("b32 b64")
		to, flag := d.destinations(b32)
		return d.warpOperation(d.source(typ), func(t *thread, party []*thread) {
			same, others := ballot(party, t.value)
			t.registers[to], t.registers[flag] = pick(all && others != 0, 0, same), bit(others == 0)
		})
	case "redux":
		operation, types := d.require("add", "min", "max", "and", "or", "xor"), "b32"
		if operation == "add" || operation == "min" || operation == "max" {
			types = "u32 s32"
		}
		typ := d.typ(types)
		to := d.destination(typ)
		return d.warpOperation(d.source(typ), reduction(to, combiner(operation, typ)))
	}
	return nil
}

// ballot returns the lanes that brought the value, and those that brought another.
func ballot(party []*thread, value uint64) (same, others uint64) {
	for _, t := range party {
		same |= bit(t.value == value) << t.lane
		others |= bit(t.value != value) << t.lane
	}
	return same, others
}

func reduction(to int, combine func(a, b uint64) uint64) func(*thread, []*thread) {
	return func(t *thread, party []*thread) {
		result := party[0].value
		for _, other := range party[1:] {
			result = combine(result, other.value)
		}
		t.registers[to] = result
	}
}

// warpOperation takes the member mask, which is always the last operand.
func (d *decoder) warpOperation(value int, finish func(*thread, []*thread)) action {
	d.require("sync")
	members, operation := d.source(b32), d.text
	return func(t *thread, r []uint64) {
		if r[members]>>t.lane&1 == 0 {
			fail("lane %d is not in the member mask %#x", t.lane, r[members])
		}
		t.state, t.meeting = atWarpOperation, meeting{key: meetingKey{operation, r[members], 0}, value: r[value], finish: finish}
	}
}

func (d *decoder) decodeBarrier() action {
	d.has("cta")
	m, value := meeting{aligned: d.opcode == "bar" || d.has("aligned")}, sinkSlot
	if d.require("sync", "red") == "red" {
		m.key.operation = d.require("popc", "and", "or")
		result, combine := "pred", combiner(m.key.operation, pred)
		if m.key.operation == "popc" {
			result, combine = "u32", combiner("add", u32)
		}
		m.finish = reduction(d.destination(d.typ(result)), combine)
	}
	number, count := d.source(u32), d.constant(0)
	if len(d.operands) > int(bit(m.finish != nil)) {
		count = d.source(u32)
	}
	if m.finish != nil {
		value = d.source(pred)
	}
	return func(t *thread, r []uint64) {
		if r[number] > 15 || r[count]%warpSize != 0 {
			fail("barrier %d for %d threads is out of range", r[number], r[count])
		}
		t.state, t.meeting = atBarrier, m
		t.key.barrier, t.key.members, t.value = r[number], r[count], r[value]
	}
}

func (d *decoder) decodeVote() action {
	mode, types := d.require("all", "any", "uni", "ballot"), "pred"
	if mode == "ballot" {
		types = "b32"
	}
	to := d.destination(d.typ(types))
	return d.warpOperation(d.source(pred), func(t *thread, party []*thread) {
		yes, no := ballot(party, 1)
		t.registers[to] = pick(mode == "ballot", yes, bit(no == 0 || mode == "any" && yes != 0 || mode == "uni" && yes == 0))
	})
}

func (d *decoder) decodeShuffle() action {
	mode := d.require("up", "down", "bfly", "idx")
	to, flag := d.destinations(d.typ("b32"))
	value, selector, bounds := d.source(b32), d.source(b32), d.source(b32)
	return d.warpOperation(value, func(t *thread, party []*thread) {
		r := t.registers
		lane, valid := shuffleSource(mode, t.lane, int(r[selector]&31), int(r[bounds]&31), int(r[bounds]>>8&31))
		if !valid {
			lane = t.lane
		}
		r[to], r[flag] = garbage&b32.mask(), bit(valid) // a lane that takes no part gives an undefined value
		for _, other := range party {
			if other.lane == lane {
				r[to] = other.value
			}
		}
	})
}

func shuffleSource(mode string, lane, selector, clamp, segment int) (source int, valid bool) {
	bound := lane&segment | clamp&^segment
	switch mode {
	case "up":
		return lane - selector, lane-selector >= bound
	case "down":
		source = lane + selector
	case "bfly":
		source = lane ^ selector
	default:
		source = lane&segment | selector&^segment
	}
	return source, source <= bound
}
