name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test
      - run: .venv/bin/nncourse build --pdf
      - run: .venv/bin/nncourse export notebooks --out _build/notebooks
      # The site also has each lesson under its former name, for links that people have saved.
      - run: cp _build/html/notebooks/lessons/*.ipynb _build/notebooks/lessons/
      - uses: actions/upload-artifact@v4
        with:
          name: notebooks
          path: _build/notebooks
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  # Colab opens only .ipynb files that are in a GitHub repository, so they get a branch.
  notebooks:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: notebooks
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: git switch --orphan notebooks
      - uses: actions/download-artifact@v4
        with:
          name: notebooks
      - run: |
          git add lessons exercises
          git -c user.name="github-actions[bot]" \
            -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --message "Notebooks for $GITHUB_SHA"
          git push --force origin notebooks

  pages:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
