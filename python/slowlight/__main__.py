from ._native import run_program

run_program()
