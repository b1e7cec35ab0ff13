package value

import "errors"

// What an operation returns in place of a result past MaxText or MaxItems.
var (
	ErrTooLong = errors.New("the text would be longer than the limit of 256 MiB")
	ErrTooMany = errors.New("the list would be longer than the limit of 10,000,000 items")
)
