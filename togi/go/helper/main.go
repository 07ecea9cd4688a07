// Command helper answers the questions about Go code that only Go's own packages can.
//
// Its argument names the question. It answers each JSON request with a line of JSON, until its
// input closes.
package main

import (
	"encoding/json"
	"fmt"
	"os"
)

var questions = map[string]func() error{}

// answers registers the function that answers a question.
func answers[Request, Answer any](name string, answer func(Request) Answer) {
	questions[name] = func() error {
		requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
		for requests.More() {
			var request Request
			if err := requests.Decode(&request); err != nil {
				return err
			}
			if err := replies.Encode(answer(request)); err != nil {
				return err
			}
		}
		return nil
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
