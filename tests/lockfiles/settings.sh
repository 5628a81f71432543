# shellcheck shell=bash
# Points every manager at the tests' own registry, and at nothing else.
export PATH=$HOME/bin:$PATH
export npm_config_registry=$REGISTRY/npm/ npm_config_audit=false npm_config_update_notifier=false
export pnpm_config_registry=$REGISTRY/npm/ pnpm_config_update_notifier=false
export YARN_REGISTRY=$REGISTRY/npm/ YARN_DISABLE_SELF_UPDATE_CHECK=true
if [ -e ~/bin/yarn ]; then
	unset YARN_REGISTRY YARN_DISABLE_SELF_UPDATE_CHECK
	export YARN_NPM_REGISTRY_SERVER=$REGISTRY/npm YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1 YARN_ENABLE_TELEMETRY=0
fi
export UV_DEFAULT_INDEX=$REGISTRY/python UV_PYTHON_DOWNLOADS=never
export POETRY_KEYRING_ENABLED=false POETRY_VIRTUALENVS_CREATE=false
export COMPOSER_ALLOW_SUPERUSER=1 COMPOSER_NO_INTERACTION=1 COMPOSER_NO_AUDIT=1
export GOPROXY=file://$HOME/registry/go GOSUMDB=off GOTOOLCHAIN=local GOFLAGS=-modcacherw
if [ ! -d ~/.cargo ]; then
	mkdir ~/.cargo
	printf '[source.crates-io]\nreplace-with = "own"\n[source.own]\nlocal-registry = "registry/cargo"\n' >~/.cargo/config.toml
fi
