#!/bin/sh
# Installs or upgrades the Gatehouse agent in ~/.gatehouse, and starts it. Needs no root.
# Nothing runs before the last line, so a download that was cut short does nothing.
set -eu

# Filled in by the build.
PACKAGE_SHA256='@PACKAGE_SHA256@'
# Filled in by the server: VERSION=SHA256 for each package that it holds.
HELD_PACKAGES='@HELD_PACKAGES@'

held_versions() {
  printf '%s' "$HELD_PACKAGES" | sed 's/=[0-9a-f]*//g; s/ /, /g'
}

usage() {
  cat <<EOF
Usage: install.sh [KEY] --url URL [OPTION...]

  KEY                 The agent's key. Without it: GATEHOUSE_AGENT_KEY, the stored key, or a prompt.
  --url URL           The Gatehouse server.
  --name NAME         What this machine calls the agent.
  --version VERSION   By default the server's own. It holds $(held_versions).
  --fingerprint PIN   The fingerprint that the server prints when it starts, or "none" to drop the stored one.
  --ca-file FILE      The certificate of the server's private CA.
  --allow-plain-http  Accept an http:// address of another machine.
  --no-start          Install, but neither start nor restart the agent.
EOF
}

fail() {
  printf 'Cannot install the agent: %s\n' "$1" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

set_option() {
  case $2 in '' | --*) fail "$1 needs a value." ;; esac
  case $1 in
    --url) url=$2 ;;
    --name) name=$2 ;;
    --version) version=${2#[Vv]} ;;
    --fingerprint) fingerprint=$2 ;;
    --ca-file) ca_file=$2 ;;
  esac
}

read_arguments() {
  key=${GATEHOUSE_AGENT_KEY:-} url='' name='' version='' fingerprint='' ca_file='' plain_http='' start=yes
  while [ $# -gt 0 ]; do
    case $1 in
      --url | --name | --version | --fingerprint | --ca-file)
        set_option "$1" "${2:-}"
        shift
        ;;
      --url=* | --name=* | --version=* | --fingerprint=* | --ca-file=*) set_option "${1%%=*}" "${1#*=}" ;;
      --allow-plain-http) plain_http=yes ;;
      --no-start) start=no ;;
      -h | --help) usage && exit ;;
      -*) usage >&2 && fail "${1%%=*} is not an option." ;;
      *ak_* | *AK_*) key=$1 ;;
      '') ;;
      *) fail "an argument is neither an option nor an agent's key, which starts with ak_." ;;
    esac
    shift
  done
  url=$(printf '%s' "$url" | sed 's|^[[:space:]]*||; s|[/[:space:]]*$||')
  case $url in
    [Hh][Tt][Tt][Pp]://?* | [Hh][Tt][Tt][Pp][Ss]://?*) ;;
    *) fail "--url must give the server's address, such as https://gatehouse.example.com." ;;
  esac
}

# Sets pin to the fingerprint in the one spelling that curl takes.
choose_pin() {
  pin=''
  case $fingerprint in '' | none) return ;; esac
  pin=$(printf '%s\n' "$fingerprint" | sed -n 's|^ *\([Ss][Hh][Aa]256/\{1,2\}\)\{0,1\}\([A-Za-z0-9+/]\{43\}=\) *$|sha256//\2|p')
  [ -n "$pin" ] || fail '--fingerprint must be sha256// and 44 characters of base64, as the server prints it.'
}

choose_package() {
  package_url=$url/api/public/agent/gatehouse-agent.tgz
  [ -n "$version" ] || return 0
  for held in $HELD_PACKAGES; do
    [ "${held%=*}" = "$version" ] || continue
    package_url="$package_url?version=$(printf '%s' "$version" | sed 's/+/%2B/g')"
    PACKAGE_SHA256=${held#*=}
    return
  done
  fail "this server does not hold that version. It holds $(held_versions)."
}

check_machine() {
  [ -d "${HOME:-}" ] || fail 'HOME is not set to a folder.'
  has node || fail 'it needs Node.js 20 or later, and there is no node on PATH. See https://nodejs.org/en/download'
  node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' ||
    fail "it needs Node.js 20 or later, and this is $(node --version). See https://nodejs.org/en/download"
  has tar || fail 'it needs tar.'
  has curl || fail 'it needs curl.'
}

# Standard input is this script, so the prompt goes to the terminal itself.
ask_for_key() {
  (: </dev/tty) 2>/dev/null || fail 'no key was given. Pass it as the first argument, or in GATEHOUSE_AGENT_KEY.'
  trap 'stty echo </dev/tty' EXIT
  stty -echo </dev/tty
  printf 'Agent key (not shown): ' >/dev/tty
  read -r key </dev/tty || true
  stty echo </dev/tty
  printf '\n' >/dev/tty
  [ -n "$key" ] || fail 'no key was given.'
}

download() {
  set -- -fsSL --globoff --connect-timeout 30 -o "$1"
  [ -z "$ca_file" ] || set -- "$@" --cacert "$ca_file"
  # --insecure waives the check of the issuer. curl checks the pin all the same.
  [ -z "$pin" ] || set -- "$@" --insecure --pinnedpubkey "$pin"
  curl "$@" "$package_url" || case $? in
    60) fail "the server's certificate is not trusted. Pass --fingerprint, or for a private CA, --ca-file." ;;
    90) fail "the server's fingerprint is not the one given. Get the install command from the server's admin again." ;;
    *) fail "the download of $package_url failed." ;;
  esac
}

# Each release gets a folder of its own, since a running agent goes on loading parts from the one that it started in.
# The setup step removes those that no agent uses.
install_program() {
  (umask 077 && mkdir -p "$home/bin" "$home/lib")
  # Beside its destination, so that the last steps are renames.
  work=$(mktemp -d "$home/lib/install.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  download "$work/package.tgz"
  sha256=$(node -p 'crypto.createHash("sha256").update(fs.readFileSync(0)).digest("hex")' <"$work/package.tgz")
  [ "$sha256" = "$PACKAGE_SHA256" ] ||
    fail "the package's checksum is wrong. It was damaged, or the server was upgraded since this script was fetched."
  tar -xzf "$work/package.tgz" -C "$work" -o || fail "the package could not be unpacked in $home/lib."
  version=$("$work/package/gatehouse-agent.mjs" --version </dev/null) || fail 'the new agent does not run here.'
  release=$version-${work##*.}
  mv "$work/package" "$home/lib/$release"
  ln -s "../lib/$release/gatehouse-agent.mjs" "$work/link"
  mv -f "$work/link" "$program"
  rm -rf "$work"
  printf 'Installed gatehouse-agent %s as %s\n' "$version" "$program"
}

hint_at_path() {
  case :$PATH: in
    *:"$home/bin":*) ;;
    *) printf '%s\n  %s\n' "To run it by name, add this to your shell's profile:" "export PATH=\"\$HOME/.gatehouse/bin:\$PATH\"" ;;
  esac
}

main() {
  trap 'exit 130' HUP INT TERM
  read_arguments "$@"
  choose_pin
  choose_package
  check_machine
  home=$HOME/.gatehouse
  program=$home/bin/gatehouse-agent
  [ -n "$key" ] || [ -f "$home/agent.yaml" ] || ask_for_key
  install_program
  hint_at_path

  set -- --url "$url"
  [ -z "$name" ] || set -- "$@" --name "$name"
  [ -z "$fingerprint" ] || set -- "$@" --fingerprint "$fingerprint"
  [ -z "$plain_http" ] || set -- "$@" --allow-plain-http
  [ -z "$ca_file" ] || set -- "$@" --ca-file "$ca_file"
  [ "$start" = yes ] || set -- "$@" --no-start
  GATEHOUSE_AGENT_KEY=$key "$program" setup "$@" </dev/null
  [ "$start" = yes ] || printf 'Start it with: %s start\n' "$program"
}

main "$@"
