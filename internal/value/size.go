package value

// LimitError says that a template passed one of its limits. Unlike other
// failures it always ends the evaluation.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// What an operation returns in place of a result past MaxText or MaxItems.
const (
	ErrTooLong LimitError = "the text would be longer than the limit of 256 MiB"
	ErrTooMany LimitError = "the list would be longer than the limit of 10,000,000 items"
)
