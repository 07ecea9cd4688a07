// Command helper answers the questions about Go code that only Go's own packages can.
//
// Its argument names the question. It reads one JSON request and writes one JSON answer.
package main

import (
	"encoding/json"
	"fmt"
	"os"
)

var questions = map[string]func() error{}

// answers registers the function that answers a question.
func answers[Request, Answer any](name string, answer func(Request) (Answer, error)) {
	questions[name] = func() error {
		var request Request
		if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
			return err
		}
		result, err := answer(request)
		if err != nil {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(result)
	}
}

func main() {
	if len(os.Args) != 2 || questions[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: helper QUESTION < REQUEST")
		os.Exit(2)
	}
	if err := questions[os.Args[1]](); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
