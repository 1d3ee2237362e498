// Package operations takes every row of the table of operations from both front ends to every back end. It makes its
// examples from the rows and the grammar, so a new row needs no code here.
package operations
