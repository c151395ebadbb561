// Package mistakes plants the mistakes that users make in a small, correct program, one at
// a time, and tests that each is caught where it should be.
//
// The program is in testdata/program.txtar, and the mistakes are in table_test.go. Those that
// only Oclgrind finds need it installed, and the build tag oclgrind.
package mistakes
