# shellcheck shell=bash disable=SC2016,SC2317,SC2329
# A small project for each recipe. Each defines `add NAME`, a change that must show in `$made`.

export npm_config_cache=$DOWNLOADS/npm npm_config_prefer_offline=true npm_config_audit=false npm_config_fund=false
export UV_CACHE_DIR=$DOWNLOADS/uv UV_PYTHON_DOWNLOADS=never GOCACHE=$DOWNLOADS/go GOTOOLCHAIN=local

# Words in any language, and also packages that depend on nothing.
NAMES=(attrs certifi idna iniconfig six tomli)

follow() {
	"$1"
	adopt
	add attrs
	save
	shows attrs
	fork 'add certifi' 'add idna'
	git merge -q side
	shows attrs certifi idna
	fork 'add iniconfig' 'add six; save; add tomli'
	git rebase -q main side
	shows "${NAMES[@]}"
	trueup check --range main..
}

# The generated files hold these names and none of the others.
shows() {
	local name found=()
	for name in "${NAMES[@]}"; do
		if git grep -qi "${before:-}$name" HEAD -- "$made"; then found+=("$name"); fi
	done
	equal "${found[*]}" "$*"
	status_is ''
}

# A comment for each name, far enough apart that their replacements merge.
slots() { for n in "${!NAMES[@]}"; do printf '\n%s\n\n' "$1slot$n"; done; }
fill() { for n in "${!NAMES[@]}"; do [ "${NAMES[n]}" != "$1" ] || sed -i "s/.*slot$n.*/$2/" "$3"; done; }

node_project() {
	write package.json '{"private": true}\n'
	npm install --silent --package-lock-only --save-dev "$1"
}

python_project() {
	write pyproject.toml '[project]\nname = "app"\nversion = "1"\nreadme = "README.md"\nrequires-python = ">=3.11"\ndependencies = []
\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
	write README.md ''
	write src/app/__init__.py ''
	uv lock --quiet
}

protos() {
	write buf.yaml 'version: v2\nmodules:\n  - path: proto\n'
	write buf.gen.yaml 'version: v2\nplugins:\n  - protoc_builtin: python\n    out: gen\n'
	write proto/all.proto "syntax = \"proto3\";\n$(slots '// ')\n"
	made=gen
	add() { fill "$1" "message ${1^} {}" proto/all.proto; }
}

schemas() {
	node_project json-schema-to-typescript
	made=src/types
	add() { write "schemas/$1.json" "{\"title\": \"$1\", \"type\": \"object\"}\n"; }
	add first
}

table_of_contents() {
	node_project doctoc
	write README.md "# Title\n\n<!-- START doctoc -->\n<!-- END doctoc -->\n\n## First\n$(slots '')\n"
	made=README.md before='(#'
	add() { fill "$1" "## $1" README.md; }
}

list_of_tests() {
	write CONTRIBUTING.md 'We have\n<!-- [[[cog\nimport os\nnames = sorted(os.listdir("tests"))\ncog.outl(f"{len(names)} tests: {names}")\n]]] -->\n<!-- [[[end]]] -->\n'
	made=CONTRIBUTING.md
	add() { write "tests/test_$1.py" "# $1\n"; }
	add first
}

charts() {
	for chart in web db; do
		write charts/$chart/Chart.yaml "apiVersion: v2\nname: $chart\nversion: 1.0.0\n"
		write charts/$chart/values.yaml "first: 1\n$(slots '# ')\n"
	done
	write charts/web/README.md.gotmpl 'Ours\n\n{{ template "chart.valuesSection" . }}\n'
	made=charts/web/README.md
	add() { fill "$1" "$1: 1" charts/web/values.yaml; }
}

go_module() {
	write go.mod 'module example.com/app\n\ngo 1.24\n'
	write names/names.go 'package names\n\n//go:generate go run ../internal/gen\n'
	write internal/gen/main.go 'package main\nimport ("os"; "path/filepath"; "strings")
func main() {
	files, _ := filepath.Glob("*.go")
	os.WriteFile("all_gen.go", []byte("package names\\nconst All = `" + strings.Join(files, " ") + "`\\n"), 0o644)
}\n'
	made=names/all_gen.go
	add() { write "names/$1.go" "package names\n\nconst ${1^} = 1\n"; }
}

cargo_workspace() {
	write Cargo.toml '[workspace]\nmembers = ["xtask"]\n\n[package]\nname = "app"\nedition = "2024"\n'
	write src/lib.rs 'mod generated;\n'
	write xtask/Cargo.toml '[package]\nname = "xtask"\nedition = "2024"\n'
	write xtask/src/main.rs 'fn main() {
	let mut names = Vec::from_iter(std::fs::read_dir("grammar").unwrap().map(|it| it.unwrap().file_name()));
	names.sort();
	std::fs::write("src/generated/mod.rs", format!("const RULES: &[&str] = &{names:?};\\n")).unwrap();
}\n'
	cargo generate-lockfile --quiet
	made=src/generated
	# The program is built once, however often it runs.
	add() {
		write "grammar/$1" "$1\n"
		find ~/.cache/trueup -path '*/target/debug/xtask' -printf '%T@\n' >>~/builds 2>/dev/null || true
		[ "$(sort -u ~/builds | wc -l)" -le 1 ] || fail 'xtask was built again'
	}
	add first
}

python_package() {
	python_project
	write scripts/api.py 'import pkgutil, app\nprint(*(it.name for it in pkgutil.iter_modules(app.__path__)))\n'
	git add -A && trueup trust --always
	made=docs/api.md
	add() { write "src/app/$1.py" "# $1\n"; }
}

python_dependencies() {
	python_project
	write pyproject.toml "$(sed '/^dependencies/,$d' pyproject.toml)\ndependencies = [\n$(slots '# ')\n]\n"
	uv lock --quiet
	made=requirements.txt before=^
	add() { fill "$1" "\"$1\"," pyproject.toml && uv lock --quiet; }
}
