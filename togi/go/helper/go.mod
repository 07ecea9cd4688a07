module togi/helper

go 1.23
