package main

import (
	"encoding/json"
	"os"
)

// answersEach registers a question that is asked many times in one run. The helper answers each
// request with a line of its own, until its input closes.
func answersEach[Request, Answer any](name string, answer func(Request) Answer) {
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
