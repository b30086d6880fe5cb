title: From Neuron to Network
author: The From Neuron to Network contributors
copyright: "2027"

# The course's public address, used by the Binder and Colab buttons and by notebooks that
# install the course. Leave `url` empty to take it from the git remote `origin`.
repository:
  url: ""
  branch: main

# To keep that repository private, send students to a second one: see docs/secrets.md.
# students:
#   url: https://github.com/owner/course-for-students
#   branch: students

# Each address gives a button on every notebook's page. Leave one empty to have no such button.
launch_buttons:
  binderhub_url: https://mybinder.org
  jupyterhub_url: ""

html:
  # Where the site is published. If set, downloaded notebooks link there and install from there.
  baseurl: ""

only_build_toc_files: true
exclude_patterns:
  [_build, ".*", "**/.*", benchmarks, binder, data, docs, exercises, node_modules, src, studies, tests]

parse:
  myst_enable_extensions: [attrs_block, attrs_inline, colon_fence, dollarmath, html_image]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # In place of Jupyter Book's list, which adds scripts that no page here uses.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx_book_theme
      - nncourse.book.extension
    language: en
    myst_heading_anchors: 3
    html_copy_source: false
    html_use_index: false
    html_context:
      default_mode: auto
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      search_bar_text: Search the course
      toc_title: On this page
      use_download_button: false
      use_fullscreen_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
      footer_content_items: [extra-footer.html]
      extra_footer: Text and figures are licensed CC BY 4.0, and code MIT.
