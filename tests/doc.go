// Package tests holds the tests that cross packages: goldens, round trips, determinism and the order of imports.
package tests
