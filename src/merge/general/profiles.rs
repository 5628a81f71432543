//! What is known of common files, in the language of declared rules.

/// Patterns as in `.gitattributes`, and the rules for those files. Where two rows describe one
/// collection, the earlier holds. They are text so that only a file's own rows are ever parsed.
pub const PROFILES: &[(&[&str], &str)] = &[
    (
        &["package.json"],
        "
/dependencies|*Dependencies|peerDependenciesMeta|overrides|resolutions: [independent, sorted]
/scripts|engines|bin|pnpm: independent
/pnpm/overrides|patchedDependencies: [independent, sorted]
/keywords: set
/files|workspaces: independent
/exports|imports|typesVersions/**: ordered
/jest/moduleNameMapper: ordered",
    ),
    (
        &["composer.json"],
        "
/require|require-dev|suggest|conflict|replace|provide: [independent, sorted]
/scripts|autoload|autoload-dev: independent
/autoload|autoload-dev/psr-4: independent
/config/allow-plugins: [independent, sorted]
/keywords: set
/repositories: ordered
/scripts/*: positional",
    ),
    (
        &["Cargo.toml"],
        "
/**/*dependencies: [independent, sorted]
/**/*dependencies/*:
  - together: [git, branch, tag, rev]
  - one_of: [git, path, workspace]
  - one_of: [version, workspace]
/**/*dependencies/*/features: set
/features|target|patch|profile|lints: independent
/target|patch|lints/*: independent
/features/*: set
/bin|example|test|bench: {key: [name]}
/package/keywords|categories: set
/workspace/members|default-members|exclude: set",
    ),
    (
        &["pyproject.toml"],
        "
/project/dependencies: requirements
/project/optional-dependencies/*: requirements
/dependency-groups/*: requirements
/build-system/requires: requirements
/tool/uv/*-dependencies: requirements
/project/keywords|classifiers: set
/project/optional-dependencies|scripts|urls: independent
/tool|dependency-groups: independent
/tool/uv/sources: independent
/tool/uv/index: ordered
/tool/poetry/group: independent
/tool/poetry/**/*dependencies: independent
/tool/poetry/**/*dependencies/*: {together: [git, branch, tag, rev]}
/tool/poetry/source: ordered
/tool/ruff/**/*select|*ignore: set
/tool/pytest/**/filterwarnings: ordered",
    ),
    (
        &["tsconfig*.json", "jsconfig*.json"],
        "
/compilerOptions: independent
/compilerOptions/paths: independent
/compilerOptions/paths/*: ordered
/compilerOptions/lib: set
/references: {key: [path]}
/extends: ordered",
    ),
    (
        &["pnpm-workspace.yaml"],
        "
/catalog|catalogs|overrides|patchedDependencies|allowBuilds: [independent, sorted]
/catalogs/*: [independent, sorted]
/*BuiltDependencies|minimumReleaseAgeExclude: [set, sorted]
/packages: independent",
    ),
    (
        &["**/.github/workflows/*"],
        "
/env: independent
/jobs/*/env|outputs: independent
/jobs/*/steps/*/env: independent
/jobs/*/steps/*: {one_of: [run, uses], governed_by: [uses]}
/jobs/*: {one_of: [steps, uses], governed_by: [uses]}
/jobs/*/needs: [set, refers_to: /jobs]
/jobs/*/runs-on: whole
/on/*: [one_of: [branches, branches-ignore], one_of: [paths, paths-ignore], one_of: [tags, tags-ignore]]
/on/*/types: set
/on/schedule: independent",
    ),
    (
        &["*values*.yaml", "*values*.yml"],
        "
/**/annotations|*Annotations|labels|*Labels: independent
/**/*env|*Env|*EnvVars|*volumes|*Volumes|*volumeMounts|*VolumeMounts|tolerations: independent
/**/image: {together: [tag, digest]}",
    ),
    (
        &["*compose*.yaml", "*compose*.yml"],
        "
/volumes|networks|secrets|configs: independent
/services/*/environment|labels: independent
/services/*/depends_on: {refers_to: /services}
/services/*/networks: {refers_to: /networks}
/services/*/secrets: {refers_to: /secrets}
/services/*/configs: {refers_to: /configs}
/services/*: {one_of: [networks, network_mode]}
/services/*/env_file: ordered",
    ),
    (
        &["*.ipynb"],
        "
/cells: [independent, ordered]
/cells/*/source|outputs: positional",
    ),
    (
        &[".eslintrc*", ".babelrc*", "babel.config.json", ".stylelintrc*"],
        "/**/extends|presets: ordered",
    ),
    (
        &["*.yaml", "*.yml"],
        "
/**/initContainers: ordered
/**/volumeMounts: {unique: [mountPath]}
/**/containers|services/*: {governed_by: [command, entrypoint, image]}
/**/volumes/*: {one_of: [configMap, csi, emptyDir, hostPath, nfs, persistentVolumeClaim, projected, secret]}
/rules/*: {governed_by: [resources]}
/**/env/*: {one_of: [value, valueFrom]}
/**/*Probe: {one_of: [exec, grpc, httpGet, tcpSocket]}
/spec: {one_of: [minAvailable, maxUnavailable]}",
    ),
    (
        &["*"],
        "
/**/command|*Command|*_command|commands|*_commands|cmd|cmds|Cmd|run|exec|shell: positional
/**/*args|*Args|argv|arguments|entrypoint|entryPoint|Entrypoint|script|*_script: positional
/**/healthcheck/test: positional
/**/middleware|middlewares|stages: positional
/**/rules/*: positional
/**/$ref: reference
/**/required: {refers_to: /../properties}
/paths: {unique: [operationId]}
/paths/**/parameters: {key: [name, in]}
/**/targets: {unique: [refId]}
/**: [bounds, governed_by: [type, kind, apiVersion, openapi, swagger]]",
    ),
];
