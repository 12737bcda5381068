PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test behaviour starter docs cards format pins

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: $(INSTALLED)
	$(BIN)/python examples/demo.py

test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --cov --numprocesses 2 --dist loadfile

# Plain sentences, on the real starter. It downloads LaBSE. The floor catches a broken starter.
behaviour: $(INSTALLED)
	$(BIN)/python benchmarks/behaviour.py --least 0.6

starter: $(INSTALLED)
	$(BIN)/python starter/build.py

docs: $(INSTALLED)
	$(BIN)/python docs/generate_settings.py

cards: $(INSTALLED)
	$(BIN)/python model_cards/regenerate.py

format: $(INSTALLED)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Record the installed versions as the tested set. torch's build tag is left to the machine.
pins:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt
