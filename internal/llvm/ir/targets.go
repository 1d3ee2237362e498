package ir

// HasTargets reports whether any target type has been made.
func (ts *Types) HasTargets() bool {
	ts.mutex.RLock()
	defer ts.mutex.RUnlock()
	for key := range ts.interned {
		if key.kind == KindTarget {
			return true
		}
	}
	return false
}
