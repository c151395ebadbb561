package buildlog

// Place returns the user's file and line for a line of the text that the driver was given.
func (m Map) Place(line int) (file string, lineInFile int) {
	message := Message{File: "source.cl", Line: line}
	m.move(&message)
	return message.File, message.Line
}
