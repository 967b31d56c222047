#!/bin/sh
# Installs those of pango, chromium, java, latex and postgres that are named and missing, if that
# needs no password.
set -u

is_present() {
  case $1 in
    pango) .venv/bin/python -c 'import weasyprint' ;;
    chromium) command -v chromium || command -v chromium-browser || command -v google-chrome ;;
    java) java -version ;;
    postgres) command -v initdb || ls /usr/lib/postgresql/*/bin/initdb ;;
    latex) kpsewhich booktabs.sty ;;
  esac >/dev/null 2>&1
}

packages() {
  case $1:$2 in
    apt-get:pango) echo libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-noto-core ;;
    apt-get:java) echo default-jre-headless ;;
    apt-get:latex) echo texlive-latex-recommended ;;
    apt-get:postgres | brew:postgres) echo postgresql ;;
    dnf:postgres) echo postgresql-server ;;
    dnf:latex) echo texlive-collection-latexrecommended ;;
    brew:latex) echo texlive ;;
    dnf:java) echo java-latest-openjdk-headless ;;
    brew:java) echo openjdk ;;
    *) echo "$2" ;;
  esac
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

# shellcheck disable=SC2046  # the list of packages is meant to split
install() {
  if command -v apt-get; then
    as_root apt-get update &&
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $(packages apt-get "$1")
  elif command -v dnf; then
    as_root dnf install -y $(packages dnf "$1")
  else
    brew install $(packages brew "$1")
  fi
}

status=0
for name in "$@"; do
  is_present "$name" && continue
  echo "Installing $name..."
  install "$name" </dev/null >/dev/null 2>&1
  is_present "$name" || { echo "Could not install $name without a password." >&2; status=1; }
done
exit $status
