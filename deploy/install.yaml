# Generated from deploy/chart by `make generate`. Do not edit.
---
apiVersion: v1
kind: Namespace
metadata:
  name: argocd
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: applications.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: Application
    listKind: ApplicationList
    plural: applications
    shortNames:
    - app
    - apps
    singular: application
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.sync.status
      name: Sync Status
      type: string
    - jsonPath: .status.health.status
      name: Health Status
      type: string
    - jsonPath: .status.sync.revision
      name: Revision
      priority: 10
      type: string
    - jsonPath: .spec.project
      name: Project
      priority: 10
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Application keeps a destination equal to its sources.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          operation:
            description: Writing an operation starts it. It is cleared when it ends.
            properties:
              info:
                items:
                  description: Info is a note for people to read.
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                  required:
                  - name
                  - value
                  type: object
                type: array
              initiatedBy:
                description: OperationInitiator is who asked for an operation.
                properties:
                  automated:
                    type: boolean
                  username:
                    type: string
                type: object
              retry:
                description: RetryStrategy says how a failed sync is tried again.
                properties:
                  backoff:
                    description: Backoff spaces retries. A duration without a unit
                      is in seconds.
                    properties:
                      duration:
                        type: string
                      factor:
                        format: int64
                        type: integer
                      maxDuration:
                        type: string
                    type: object
                  limit:
                    description: The number of retries. Negative means no end.
                    format: int64
                    type: integer
                  refresh:
                    description: Retries with the newest revision.
                    type: boolean
                type: object
              sync:
                description: SyncOperation says what to sync, and how.
                properties:
                  autoHealAttemptsCount:
                    format: int64
                    type: integer
                  dryRun:
                    type: boolean
                  manifests:
                    description: Replaces the sources with these objects.
                    items:
                      type: string
                    type: array
                  prune:
                    type: boolean
                  resources:
                    description: Limits the sync to these objects.
                    items:
                      description: SyncOperationResource names an object to sync.
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                  revision:
                    type: string
                  revisions:
                    items:
                      type: string
                    type: array
                  source:
                    description: Replaces the spec's source, as in a rollback.
                    properties:
                      chart:
                        description: A chart of the Helm repository at repoURL.
                        type: string
                      directory:
                        description: ApplicationSourceDirectory picks plain manifests
                          and Jsonnet files.
                        properties:
                          exclude:
                            type: string
                          include:
                            type: string
                          jsonnet:
                            description: ApplicationSourceJsonnet holds Jsonnet's
                              inputs.
                            properties:
                              extVars:
                                items:
                                  description: JsonnetVar is a string, or Jsonnet
                                    code.
                                  properties:
                                    code:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              libs:
                                items:
                                  type: string
                                type: array
                              tlas:
                                items:
                                  description: JsonnetVar is a string, or Jsonnet
                                    code.
                                  properties:
                                    code:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                            type: object
                          recurse:
                            type: boolean
                        type: object
                      helm:
                        description: ApplicationSourceHelm holds a chart's values
                          and options.
                        properties:
                          apiVersions:
                            items:
                              type: string
                            type: array
                          fileParameters:
                            items:
                              description: HelmFileParameter is one --set-file.
                              properties:
                                name:
                                  type: string
                                path:
                                  type: string
                              type: object
                            type: array
                          ignoreMissingValueFiles:
                            type: boolean
                          kubeVersion:
                            type: string
                          namespace:
                            type: string
                          parameters:
                            items:
                              description: HelmParameter is one --set, or --set-string.
                              properties:
                                forceString:
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          passCredentials:
                            type: boolean
                          releaseName:
                            type: string
                          skipCrds:
                            type: boolean
                          skipSchemaValidation:
                            type: boolean
                          skipTests:
                            type: boolean
                          valueFiles:
                            items:
                              type: string
                            type: array
                          values:
                            description: YAML. Ignored if valuesObject is set.
                            type: string
                          valuesObject:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            type: string
                        type: object
                      kustomize:
                        description: ApplicationSourceKustomize holds edits to the
                          top kustomization.
                        properties:
                          apiVersions:
                            items:
                              type: string
                            type: array
                          commonAnnotations:
                            additionalProperties:
                              type: string
                            type: object
                          commonAnnotationsEnvsubst:
                            type: boolean
                          commonLabels:
                            additionalProperties:
                              type: string
                            type: object
                          components:
                            items:
                              type: string
                            type: array
                          forceCommonAnnotations:
                            type: boolean
                          forceCommonLabels:
                            type: boolean
                          ignoreMissingComponents:
                            type: boolean
                          images:
                            items:
                              type: string
                            type: array
                          kubeVersion:
                            type: string
                          labelIncludeTemplates:
                            type: boolean
                          labelWithoutSelector:
                            type: boolean
                          namePrefix:
                            type: string
                          nameSuffix:
                            type: string
                          namespace:
                            type: string
                          patches:
                            items:
                              description: KustomizePatch is an entry of a kustomization's
                                patches.
                              properties:
                                options:
                                  additionalProperties:
                                    type: boolean
                                  type: object
                                patch:
                                  type: string
                                path:
                                  type: string
                                target:
                                  description: KustomizeSelector picks the objects
                                    to patch.
                                  properties:
                                    annotationSelector:
                                      type: string
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    labelSelector:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    version:
                                      type: string
                                  type: object
                              type: object
                            type: array
                          replicas:
                            items:
                              description: KustomizeReplica scales a workload.
                              properties:
                                count:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  x-kubernetes-int-or-string: true
                                name:
                                  type: string
                              required:
                              - count
                              - name
                              type: object
                            type: array
                          version:
                            type: string
                        type: object
                      name:
                        type: string
                      path:
                        type: string
                      plugin:
                        description: ApplicationSourcePlugin picks a plugin, and holds
                          its inputs.
                        properties:
                          env:
                            items:
                              description: EnvEntry is a variable for a plugin.
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          name:
                            type: string
                          parameters:
                            items:
                              description: ApplicationSourcePluginParameter is a string,
                                a map or an array. Empty is not unset.
                              properties:
                                array:
                                  items:
                                    type: string
                                  type: array
                                map:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                string:
                                  type: string
                              type: object
                            type: array
                        type: object
                      ref:
                        description: Lends this source's files to the others, as $ref/path.
                        type: string
                      repoURL:
                        type: string
                      tagPrefix:
                        description: Precedes the version in the tags that a range
                          matches.
                        type: string
                      targetRevision:
                        description: A branch, tag, commit, digest, version or range.
                          Empty means HEAD.
                        type: string
                    required:
                    - repoURL
                    type: object
                  sources:
                    items:
                      description: ApplicationSource is a folder in Git, a Helm chart
                        or an OCI artifact.
                      properties:
                        chart:
                          description: A chart of the Helm repository at repoURL.
                          type: string
                        directory:
                          description: ApplicationSourceDirectory picks plain manifests
                            and Jsonnet files.
                          properties:
                            exclude:
                              type: string
                            include:
                              type: string
                            jsonnet:
                              description: ApplicationSourceJsonnet holds Jsonnet's
                                inputs.
                              properties:
                                extVars:
                                  items:
                                    description: JsonnetVar is a string, or Jsonnet
                                      code.
                                    properties:
                                      code:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                libs:
                                  items:
                                    type: string
                                  type: array
                                tlas:
                                  items:
                                    description: JsonnetVar is a string, or Jsonnet
                                      code.
                                    properties:
                                      code:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                              type: object
                            recurse:
                              type: boolean
                          type: object
                        helm:
                          description: ApplicationSourceHelm holds a chart's values
                            and options.
                          properties:
                            apiVersions:
                              items:
                                type: string
                              type: array
                            fileParameters:
                              items:
                                description: HelmFileParameter is one --set-file.
                                properties:
                                  name:
                                    type: string
                                  path:
                                    type: string
                                type: object
                              type: array
                            ignoreMissingValueFiles:
                              type: boolean
                            kubeVersion:
                              type: string
                            namespace:
                              type: string
                            parameters:
                              items:
                                description: HelmParameter is one --set, or --set-string.
                                properties:
                                  forceString:
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                type: object
                              type: array
                            passCredentials:
                              type: boolean
                            releaseName:
                              type: string
                            skipCrds:
                              type: boolean
                            skipSchemaValidation:
                              type: boolean
                            skipTests:
                              type: boolean
                            valueFiles:
                              items:
                                type: string
                              type: array
                            values:
                              description: YAML. Ignored if valuesObject is set.
                              type: string
                            valuesObject:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            version:
                              type: string
                          type: object
                        kustomize:
                          description: ApplicationSourceKustomize holds edits to the
                            top kustomization.
                          properties:
                            apiVersions:
                              items:
                                type: string
                              type: array
                            commonAnnotations:
                              additionalProperties:
                                type: string
                              type: object
                            commonAnnotationsEnvsubst:
                              type: boolean
                            commonLabels:
                              additionalProperties:
                                type: string
                              type: object
                            components:
                              items:
                                type: string
                              type: array
                            forceCommonAnnotations:
                              type: boolean
                            forceCommonLabels:
                              type: boolean
                            ignoreMissingComponents:
                              type: boolean
                            images:
                              items:
                                type: string
                              type: array
                            kubeVersion:
                              type: string
                            labelIncludeTemplates:
                              type: boolean
                            labelWithoutSelector:
                              type: boolean
                            namePrefix:
                              type: string
                            nameSuffix:
                              type: string
                            namespace:
                              type: string
                            patches:
                              items:
                                description: KustomizePatch is an entry of a kustomization's
                                  patches.
                                properties:
                                  options:
                                    additionalProperties:
                                      type: boolean
                                    type: object
                                  patch:
                                    type: string
                                  path:
                                    type: string
                                  target:
                                    description: KustomizeSelector picks the objects
                                      to patch.
                                    properties:
                                      annotationSelector:
                                        type: string
                                      group:
                                        type: string
                                      kind:
                                        type: string
                                      labelSelector:
                                        type: string
                                      name:
                                        type: string
                                      namespace:
                                        type: string
                                      version:
                                        type: string
                                    type: object
                                type: object
                              type: array
                            replicas:
                              items:
                                description: KustomizeReplica scales a workload.
                                properties:
                                  count:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    x-kubernetes-int-or-string: true
                                  name:
                                    type: string
                                required:
                                - count
                                - name
                                type: object
                              type: array
                            version:
                              type: string
                          type: object
                        name:
                          type: string
                        path:
                          type: string
                        plugin:
                          description: ApplicationSourcePlugin picks a plugin, and
                            holds its inputs.
                          properties:
                            env:
                              items:
                                description: EnvEntry is a variable for a plugin.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                            name:
                              type: string
                            parameters:
                              items:
                                description: ApplicationSourcePluginParameter is a
                                  string, a map or an array. Empty is not unset.
                                properties:
                                  array:
                                    items:
                                      type: string
                                    type: array
                                  map:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  name:
                                    type: string
                                  string:
                                    type: string
                                type: object
                              type: array
                          type: object
                        ref:
                          description: Lends this source's files to the others, as
                            $ref/path.
                          type: string
                        repoURL:
                          type: string
                        tagPrefix:
                          description: Precedes the version in the tags that a range
                            matches.
                          type: string
                        targetRevision:
                          description: A branch, tag, commit, digest, version or range.
                            Empty means HEAD.
                          type: string
                      required:
                      - repoURL
                      type: object
                    type: array
                  syncOptions:
                    description: The spec's options are not inherited.
                    items:
                      type: string
                    type: array
                  syncStrategy:
                    description: SyncStrategy chooses whether hooks run. They do by
                      default.
                    properties:
                      apply:
                        description: SyncStrategyApply syncs without hooks.
                        properties:
                          force:
                            description: Deletes and creates an object that cannot
                              be patched.
                            type: boolean
                        type: object
                      hook:
                        description: SyncStrategyHook syncs with hooks.
                        properties:
                          force:
                            description: Deletes and creates an object that cannot
                              be patched.
                            type: boolean
                        type: object
                    type: object
                type: object
            type: object
          spec:
            description: ApplicationSpec says what to deploy, where, and when.
            properties:
              destination:
                description: ApplicationDestination is a cluster, by server or by
                  name, and a namespace in it.
                properties:
                  name:
                    type: string
                  namespace:
                    description: For the objects that name none.
                    type: string
                  server:
                    type: string
                type: object
              ignoreDifferences:
                items:
                  description: ResourceIgnoreDifferences leaves fields of the matching
                    objects out of the comparison.
                  properties:
                    group:
                      type: string
                    jqPathExpressions:
                      items:
                        type: string
                      type: array
                    jsonPointers:
                      items:
                        type: string
                      type: array
                    kind:
                      type: string
                    managedFieldsManagers:
                      items:
                        type: string
                      type: array
                    name:
                      type: string
                    namespace:
                      type: string
                  required:
                  - kind
                  type: object
                type: array
              info:
                items:
                  description: Info is a note for people to read.
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                  required:
                  - name
                  - value
                  type: object
                type: array
              project:
                description: The AppProject whose rules apply. Empty means "default".
                type: string
              revisionHistoryLimit:
                description: 'How many syncs the history keeps: 10 by default.'
                format: int64
                type: integer
              source:
                description: Ignored if sources is not empty.
                properties:
                  chart:
                    description: A chart of the Helm repository at repoURL.
                    type: string
                  directory:
                    description: ApplicationSourceDirectory picks plain manifests
                      and Jsonnet files.
                    properties:
                      exclude:
                        type: string
                      include:
                        type: string
                      jsonnet:
                        description: ApplicationSourceJsonnet holds Jsonnet's inputs.
                        properties:
                          extVars:
                            items:
                              description: JsonnetVar is a string, or Jsonnet code.
                              properties:
                                code:
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          libs:
                            items:
                              type: string
                            type: array
                          tlas:
                            items:
                              description: JsonnetVar is a string, or Jsonnet code.
                              properties:
                                code:
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                        type: object
                      recurse:
                        type: boolean
                    type: object
                  helm:
                    description: ApplicationSourceHelm holds a chart's values and
                      options.
                    properties:
                      apiVersions:
                        items:
                          type: string
                        type: array
                      fileParameters:
                        items:
                          description: HelmFileParameter is one --set-file.
                          properties:
                            name:
                              type: string
                            path:
                              type: string
                          type: object
                        type: array
                      ignoreMissingValueFiles:
                        type: boolean
                      kubeVersion:
                        type: string
                      namespace:
                        type: string
                      parameters:
                        items:
                          description: HelmParameter is one --set, or --set-string.
                          properties:
                            forceString:
                              type: boolean
                            name:
                              type: string
                            value:
                              type: string
                          type: object
                        type: array
                      passCredentials:
                        type: boolean
                      releaseName:
                        type: string
                      skipCrds:
                        type: boolean
                      skipSchemaValidation:
                        type: boolean
                      skipTests:
                        type: boolean
                      valueFiles:
                        items:
                          type: string
                        type: array
                      values:
                        description: YAML. Ignored if valuesObject is set.
                        type: string
                      valuesObject:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      version:
                        type: string
                    type: object
                  kustomize:
                    description: ApplicationSourceKustomize holds edits to the top
                      kustomization.
                    properties:
                      apiVersions:
                        items:
                          type: string
                        type: array
                      commonAnnotations:
                        additionalProperties:
                          type: string
                        type: object
                      commonAnnotationsEnvsubst:
                        type: boolean
                      commonLabels:
                        additionalProperties:
                          type: string
                        type: object
                      components:
                        items:
                          type: string
                        type: array
                      forceCommonAnnotations:
                        type: boolean
                      forceCommonLabels:
                        type: boolean
                      ignoreMissingComponents:
                        type: boolean
                      images:
                        items:
                          type: string
                        type: array
                      kubeVersion:
                        type: string
                      labelIncludeTemplates:
                        type: boolean
                      labelWithoutSelector:
                        type: boolean
                      namePrefix:
                        type: string
                      nameSuffix:
                        type: string
                      namespace:
                        type: string
                      patches:
                        items:
                          description: KustomizePatch is an entry of a kustomization's
                            patches.
                          properties:
                            options:
                              additionalProperties:
                                type: boolean
                              type: object
                            patch:
                              type: string
                            path:
                              type: string
                            target:
                              description: KustomizeSelector picks the objects to
                                patch.
                              properties:
                                annotationSelector:
                                  type: string
                                group:
                                  type: string
                                kind:
                                  type: string
                                labelSelector:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                                version:
                                  type: string
                              type: object
                          type: object
                        type: array
                      replicas:
                        items:
                          description: KustomizeReplica scales a workload.
                          properties:
                            count:
                              anyOf:
                              - type: integer
                              - type: string
                              x-kubernetes-int-or-string: true
                            name:
                              type: string
                          required:
                          - count
                          - name
                          type: object
                        type: array
                      version:
                        type: string
                    type: object
                  name:
                    type: string
                  path:
                    type: string
                  plugin:
                    description: ApplicationSourcePlugin picks a plugin, and holds
                      its inputs.
                    properties:
                      env:
                        items:
                          description: EnvEntry is a variable for a plugin.
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      name:
                        type: string
                      parameters:
                        items:
                          description: ApplicationSourcePluginParameter is a string,
                            a map or an array. Empty is not unset.
                          properties:
                            array:
                              items:
                                type: string
                              type: array
                            map:
                              additionalProperties:
                                type: string
                              type: object
                            name:
                              type: string
                            string:
                              type: string
                          type: object
                        type: array
                    type: object
                  ref:
                    description: Lends this source's files to the others, as $ref/path.
                    type: string
                  repoURL:
                    type: string
                  tagPrefix:
                    description: Precedes the version in the tags that a range matches.
                    type: string
                  targetRevision:
                    description: A branch, tag, commit, digest, version or range.
                      Empty means HEAD.
                    type: string
                required:
                - repoURL
                type: object
              sourceHydrator:
                description: SourceHydrator commits rendered manifests to a branch,
                  and syncs from there.
                properties:
                  drySource:
                    description: DrySource is what the hydrator renders.
                    properties:
                      directory:
                        description: ApplicationSourceDirectory picks plain manifests
                          and Jsonnet files.
                        properties:
                          exclude:
                            type: string
                          include:
                            type: string
                          jsonnet:
                            description: ApplicationSourceJsonnet holds Jsonnet's
                              inputs.
                            properties:
                              extVars:
                                items:
                                  description: JsonnetVar is a string, or Jsonnet
                                    code.
                                  properties:
                                    code:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              libs:
                                items:
                                  type: string
                                type: array
                              tlas:
                                items:
                                  description: JsonnetVar is a string, or Jsonnet
                                    code.
                                  properties:
                                    code:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                            type: object
                          recurse:
                            type: boolean
                        type: object
                      helm:
                        description: ApplicationSourceHelm holds a chart's values
                          and options.
                        properties:
                          apiVersions:
                            items:
                              type: string
                            type: array
                          fileParameters:
                            items:
                              description: HelmFileParameter is one --set-file.
                              properties:
                                name:
                                  type: string
                                path:
                                  type: string
                              type: object
                            type: array
                          ignoreMissingValueFiles:
                            type: boolean
                          kubeVersion:
                            type: string
                          namespace:
                            type: string
                          parameters:
                            items:
                              description: HelmParameter is one --set, or --set-string.
                              properties:
                                forceString:
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          passCredentials:
                            type: boolean
                          releaseName:
                            type: string
                          skipCrds:
                            type: boolean
                          skipSchemaValidation:
                            type: boolean
                          skipTests:
                            type: boolean
                          valueFiles:
                            items:
                              type: string
                            type: array
                          values:
                            description: YAML. Ignored if valuesObject is set.
                            type: string
                          valuesObject:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            type: string
                        type: object
                      kustomize:
                        description: ApplicationSourceKustomize holds edits to the
                          top kustomization.
                        properties:
                          apiVersions:
                            items:
                              type: string
                            type: array
                          commonAnnotations:
                            additionalProperties:
                              type: string
                            type: object
                          commonAnnotationsEnvsubst:
                            type: boolean
                          commonLabels:
                            additionalProperties:
                              type: string
                            type: object
                          components:
                            items:
                              type: string
                            type: array
                          forceCommonAnnotations:
                            type: boolean
                          forceCommonLabels:
                            type: boolean
                          ignoreMissingComponents:
                            type: boolean
                          images:
                            items:
                              type: string
                            type: array
                          kubeVersion:
                            type: string
                          labelIncludeTemplates:
                            type: boolean
                          labelWithoutSelector:
                            type: boolean
                          namePrefix:
                            type: string
                          nameSuffix:
                            type: string
                          namespace:
                            type: string
                          patches:
                            items:
                              description: KustomizePatch is an entry of a kustomization's
                                patches.
                              properties:
                                options:
                                  additionalProperties:
                                    type: boolean
                                  type: object
                                patch:
                                  type: string
                                path:
                                  type: string
                                target:
                                  description: KustomizeSelector picks the objects
                                    to patch.
                                  properties:
                                    annotationSelector:
                                      type: string
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    labelSelector:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    version:
                                      type: string
                                  type: object
                              type: object
                            type: array
                          replicas:
                            items:
                              description: KustomizeReplica scales a workload.
                              properties:
                                count:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  x-kubernetes-int-or-string: true
                                name:
                                  type: string
                              required:
                              - count
                              - name
                              type: object
                            type: array
                          version:
                            type: string
                        type: object
                      path:
                        type: string
                      plugin:
                        description: ApplicationSourcePlugin picks a plugin, and holds
                          its inputs.
                        properties:
                          env:
                            items:
                              description: EnvEntry is a variable for a plugin.
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          name:
                            type: string
                          parameters:
                            items:
                              description: ApplicationSourcePluginParameter is a string,
                                a map or an array. Empty is not unset.
                              properties:
                                array:
                                  items:
                                    type: string
                                  type: array
                                map:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                string:
                                  type: string
                              type: object
                            type: array
                        type: object
                      repoURL:
                        type: string
                      targetRevision:
                        type: string
                    required:
                    - path
                    - repoURL
                    - targetRevision
                    type: object
                  hydrateTo:
                    description: HydrateTo is a staging branch for rendered manifests.
                    properties:
                      targetBranch:
                        type: string
                    required:
                    - targetBranch
                    type: object
                  syncSource:
                    description: SyncSource is where rendered manifests are synced
                      from.
                    properties:
                      path:
                        type: string
                      repoURL:
                        type: string
                      targetBranch:
                        type: string
                    required:
                    - path
                    - targetBranch
                    type: object
                required:
                - drySource
                - syncSource
                type: object
              sources:
                description: Where two sources give the same object, the last wins.
                items:
                  description: ApplicationSource is a folder in Git, a Helm chart
                    or an OCI artifact.
                  properties:
                    chart:
                      description: A chart of the Helm repository at repoURL.
                      type: string
                    directory:
                      description: ApplicationSourceDirectory picks plain manifests
                        and Jsonnet files.
                      properties:
                        exclude:
                          type: string
                        include:
                          type: string
                        jsonnet:
                          description: ApplicationSourceJsonnet holds Jsonnet's inputs.
                          properties:
                            extVars:
                              items:
                                description: JsonnetVar is a string, or Jsonnet code.
                                properties:
                                  code:
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                            libs:
                              items:
                                type: string
                              type: array
                            tlas:
                              items:
                                description: JsonnetVar is a string, or Jsonnet code.
                                properties:
                                  code:
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                          type: object
                        recurse:
                          type: boolean
                      type: object
                    helm:
                      description: ApplicationSourceHelm holds a chart's values and
                        options.
                      properties:
                        apiVersions:
                          items:
                            type: string
                          type: array
                        fileParameters:
                          items:
                            description: HelmFileParameter is one --set-file.
                            properties:
                              name:
                                type: string
                              path:
                                type: string
                            type: object
                          type: array
                        ignoreMissingValueFiles:
                          type: boolean
                        kubeVersion:
                          type: string
                        namespace:
                          type: string
                        parameters:
                          items:
                            description: HelmParameter is one --set, or --set-string.
                            properties:
                              forceString:
                                type: boolean
                              name:
                                type: string
                              value:
                                type: string
                            type: object
                          type: array
                        passCredentials:
                          type: boolean
                        releaseName:
                          type: string
                        skipCrds:
                          type: boolean
                        skipSchemaValidation:
                          type: boolean
                        skipTests:
                          type: boolean
                        valueFiles:
                          items:
                            type: string
                          type: array
                        values:
                          description: YAML. Ignored if valuesObject is set.
                          type: string
                        valuesObject:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          type: string
                      type: object
                    kustomize:
                      description: ApplicationSourceKustomize holds edits to the top
                        kustomization.
                      properties:
                        apiVersions:
                          items:
                            type: string
                          type: array
                        commonAnnotations:
                          additionalProperties:
                            type: string
                          type: object
                        commonAnnotationsEnvsubst:
                          type: boolean
                        commonLabels:
                          additionalProperties:
                            type: string
                          type: object
                        components:
                          items:
                            type: string
                          type: array
                        forceCommonAnnotations:
                          type: boolean
                        forceCommonLabels:
                          type: boolean
                        ignoreMissingComponents:
                          type: boolean
                        images:
                          items:
                            type: string
                          type: array
                        kubeVersion:
                          type: string
                        labelIncludeTemplates:
                          type: boolean
                        labelWithoutSelector:
                          type: boolean
                        namePrefix:
                          type: string
                        nameSuffix:
                          type: string
                        namespace:
                          type: string
                        patches:
                          items:
                            description: KustomizePatch is an entry of a kustomization's
                              patches.
                            properties:
                              options:
                                additionalProperties:
                                  type: boolean
                                type: object
                              patch:
                                type: string
                              path:
                                type: string
                              target:
                                description: KustomizeSelector picks the objects to
                                  patch.
                                properties:
                                  annotationSelector:
                                    type: string
                                  group:
                                    type: string
                                  kind:
                                    type: string
                                  labelSelector:
                                    type: string
                                  name:
                                    type: string
                                  namespace:
                                    type: string
                                  version:
                                    type: string
                                type: object
                            type: object
                          type: array
                        replicas:
                          items:
                            description: KustomizeReplica scales a workload.
                            properties:
                              count:
                                anyOf:
                                - type: integer
                                - type: string
                                x-kubernetes-int-or-string: true
                              name:
                                type: string
                            required:
                            - count
                            - name
                            type: object
                          type: array
                        version:
                          type: string
                      type: object
                    name:
                      type: string
                    path:
                      type: string
                    plugin:
                      description: ApplicationSourcePlugin picks a plugin, and holds
                        its inputs.
                      properties:
                        env:
                          items:
                            description: EnvEntry is a variable for a plugin.
                            properties:
                              name:
                                type: string
                              value:
                                type: string
                            required:
                            - name
                            - value
                            type: object
                          type: array
                        name:
                          type: string
                        parameters:
                          items:
                            description: ApplicationSourcePluginParameter is a string,
                              a map or an array. Empty is not unset.
                            properties:
                              array:
                                items:
                                  type: string
                                type: array
                              map:
                                additionalProperties:
                                  type: string
                                type: object
                              name:
                                type: string
                              string:
                                type: string
                            type: object
                          type: array
                      type: object
                    ref:
                      description: Lends this source's files to the others, as $ref/path.
                      type: string
                    repoURL:
                      type: string
                    tagPrefix:
                      description: Precedes the version in the tags that a range matches.
                      type: string
                    targetRevision:
                      description: A branch, tag, commit, digest, version or range.
                        Empty means HEAD.
                      type: string
                  required:
                  - repoURL
                  type: object
                type: array
              syncPolicy:
                description: SyncPolicy says when and how to sync.
                properties:
                  automated:
                    description: SyncPolicyAutomated turns automatic syncs on, even
                      when it is empty.
                    properties:
                      allowEmpty:
                        description: Prunes even if the sources give no object at
                          all.
                        type: boolean
                      enabled:
                        description: False turns automatic syncs off. Unset means
                          true.
                        type: boolean
                      prune:
                        description: Deletes the objects that left the sources.
                        type: boolean
                      selfHeal:
                        description: Undoes changes made in the cluster.
                        type: boolean
                    type: object
                  managedNamespaceMetadata:
                    description: ManagedNamespaceMetadata is kept on the namespace
                      that CreateNamespace makes.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  retry:
                    description: RetryStrategy says how a failed sync is tried again.
                    properties:
                      backoff:
                        description: Backoff spaces retries. A duration without a
                          unit is in seconds.
                        properties:
                          duration:
                            type: string
                          factor:
                            format: int64
                            type: integer
                          maxDuration:
                            type: string
                        type: object
                      limit:
                        description: The number of retries. Negative means no end.
                        format: int64
                        type: integer
                      refresh:
                        description: Retries with the newest revision.
                        type: boolean
                    type: object
                  syncOptions:
                    description: Each is "Name=value", such as "CreateNamespace=true".
                    items:
                      type: string
                    type: array
                type: object
            required:
            - destination
            - project
            type: object
          status:
            description: ApplicationStatus is what the controller last saw and did.
            properties:
              conditions:
                items:
                  description: ApplicationCondition is an error or a warning that
                    holds now.
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    type:
                      description: ApplicationConditionType names a kind of fault.
                        Clients tell errors from warnings by the suffix.
                      type: string
                  required:
                  - message
                  - type
                  type: object
                type: array
              controllerNamespace:
                type: string
              health:
                description: AppHealthStatus is the worst health among an Application's
                  objects.
                properties:
                  lastTransitionTime:
                    format: date-time
                    type: string
                  message:
                    type: string
                  status:
                    description: HealthStatusCode says whether an object does its
                      job.
                    type: string
                type: object
              history:
                items:
                  description: RevisionHistory records a whole sync that succeeded.
                  properties:
                    deployStartedAt:
                      format: date-time
                      type: string
                    deployedAt:
                      format: date-time
                      type: string
                    id:
                      format: int64
                      type: integer
                    initiatedBy:
                      description: OperationInitiator is who asked for an operation.
                      properties:
                        automated:
                          type: boolean
                        username:
                          type: string
                      type: object
                    revision:
                      type: string
                    revisions:
                      items:
                        type: string
                      type: array
                    source:
                      description: ApplicationSource is a folder in Git, a Helm chart
                        or an OCI artifact.
                      properties:
                        chart:
                          description: A chart of the Helm repository at repoURL.
                          type: string
                        directory:
                          description: ApplicationSourceDirectory picks plain manifests
                            and Jsonnet files.
                          properties:
                            exclude:
                              type: string
                            include:
                              type: string
                            jsonnet:
                              description: ApplicationSourceJsonnet holds Jsonnet's
                                inputs.
                              properties:
                                extVars:
                                  items:
                                    description: JsonnetVar is a string, or Jsonnet
                                      code.
                                    properties:
                                      code:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                libs:
                                  items:
                                    type: string
                                  type: array
                                tlas:
                                  items:
                                    description: JsonnetVar is a string, or Jsonnet
                                      code.
                                    properties:
                                      code:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                              type: object
                            recurse:
                              type: boolean
                          type: object
                        helm:
                          description: ApplicationSourceHelm holds a chart's values
                            and options.
                          properties:
                            apiVersions:
                              items:
                                type: string
                              type: array
                            fileParameters:
                              items:
                                description: HelmFileParameter is one --set-file.
                                properties:
                                  name:
                                    type: string
                                  path:
                                    type: string
                                type: object
                              type: array
                            ignoreMissingValueFiles:
                              type: boolean
                            kubeVersion:
                              type: string
                            namespace:
                              type: string
                            parameters:
                              items:
                                description: HelmParameter is one --set, or --set-string.
                                properties:
                                  forceString:
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                type: object
                              type: array
                            passCredentials:
                              type: boolean
                            releaseName:
                              type: string
                            skipCrds:
                              type: boolean
                            skipSchemaValidation:
                              type: boolean
                            skipTests:
                              type: boolean
                            valueFiles:
                              items:
                                type: string
                              type: array
                            values:
                              description: YAML. Ignored if valuesObject is set.
                              type: string
                            valuesObject:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            version:
                              type: string
                          type: object
                        kustomize:
                          description: ApplicationSourceKustomize holds edits to the
                            top kustomization.
                          properties:
                            apiVersions:
                              items:
                                type: string
                              type: array
                            commonAnnotations:
                              additionalProperties:
                                type: string
                              type: object
                            commonAnnotationsEnvsubst:
                              type: boolean
                            commonLabels:
                              additionalProperties:
                                type: string
                              type: object
                            components:
                              items:
                                type: string
                              type: array
                            forceCommonAnnotations:
                              type: boolean
                            forceCommonLabels:
                              type: boolean
                            ignoreMissingComponents:
                              type: boolean
                            images:
                              items:
                                type: string
                              type: array
                            kubeVersion:
                              type: string
                            labelIncludeTemplates:
                              type: boolean
                            labelWithoutSelector:
                              type: boolean
                            namePrefix:
                              type: string
                            nameSuffix:
                              type: string
                            namespace:
                              type: string
                            patches:
                              items:
                                description: KustomizePatch is an entry of a kustomization's
                                  patches.
                                properties:
                                  options:
                                    additionalProperties:
                                      type: boolean
                                    type: object
                                  patch:
                                    type: string
                                  path:
                                    type: string
                                  target:
                                    description: KustomizeSelector picks the objects
                                      to patch.
                                    properties:
                                      annotationSelector:
                                        type: string
                                      group:
                                        type: string
                                      kind:
                                        type: string
                                      labelSelector:
                                        type: string
                                      name:
                                        type: string
                                      namespace:
                                        type: string
                                      version:
                                        type: string
                                    type: object
                                type: object
                              type: array
                            replicas:
                              items:
                                description: KustomizeReplica scales a workload.
                                properties:
                                  count:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    x-kubernetes-int-or-string: true
                                  name:
                                    type: string
                                required:
                                - count
                                - name
                                type: object
                              type: array
                            version:
                              type: string
                          type: object
                        name:
                          type: string
                        path:
                          type: string
                        plugin:
                          description: ApplicationSourcePlugin picks a plugin, and
                            holds its inputs.
                          properties:
                            env:
                              items:
                                description: EnvEntry is a variable for a plugin.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              type: array
                            name:
                              type: string
                            parameters:
                              items:
                                description: ApplicationSourcePluginParameter is a
                                  string, a map or an array. Empty is not unset.
                                properties:
                                  array:
                                    items:
                                      type: string
                                    type: array
                                  map:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  name:
                                    type: string
                                  string:
                                    type: string
                                type: object
                              type: array
                          type: object
                        ref:
                          description: Lends this source's files to the others, as
                            $ref/path.
                          type: string
                        repoURL:
                          type: string
                        tagPrefix:
                          description: Precedes the version in the tags that a range
                            matches.
                          type: string
                        targetRevision:
                          description: A branch, tag, commit, digest, version or range.
                            Empty means HEAD.
                          type: string
                      required:
                      - repoURL
                      type: object
                    sources:
                      items:
                        description: ApplicationSource is a folder in Git, a Helm
                          chart or an OCI artifact.
                        properties:
                          chart:
                            description: A chart of the Helm repository at repoURL.
                            type: string
                          directory:
                            description: ApplicationSourceDirectory picks plain manifests
                              and Jsonnet files.
                            properties:
                              exclude:
                                type: string
                              include:
                                type: string
                              jsonnet:
                                description: ApplicationSourceJsonnet holds Jsonnet's
                                  inputs.
                                properties:
                                  extVars:
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  libs:
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                type: object
                              recurse:
                                type: boolean
                            type: object
                          helm:
                            description: ApplicationSourceHelm holds a chart's values
                              and options.
                            properties:
                              apiVersions:
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                items:
                                  description: HelmFileParameter is one --set-file.
                                  properties:
                                    name:
                                      type: string
                                    path:
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                type: boolean
                              kubeVersion:
                                type: string
                              namespace:
                                type: string
                              parameters:
                                items:
                                  description: HelmParameter is one --set, or --set-string.
                                  properties:
                                    forceString:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                type: boolean
                              releaseName:
                                type: string
                              skipCrds:
                                type: boolean
                              skipSchemaValidation:
                                type: boolean
                              skipTests:
                                type: boolean
                              valueFiles:
                                items:
                                  type: string
                                type: array
                              values:
                                description: YAML. Ignored if valuesObject is set.
                                type: string
                              valuesObject:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                type: string
                            type: object
                          kustomize:
                            description: ApplicationSourceKustomize holds edits to
                              the top kustomization.
                            properties:
                              apiVersions:
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                type: object
                              commonAnnotationsEnvsubst:
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              components:
                                items:
                                  type: string
                                type: array
                              forceCommonAnnotations:
                                type: boolean
                              forceCommonLabels:
                                type: boolean
                              ignoreMissingComponents:
                                type: boolean
                              images:
                                items:
                                  type: string
                                type: array
                              kubeVersion:
                                type: string
                              labelIncludeTemplates:
                                type: boolean
                              labelWithoutSelector:
                                type: boolean
                              namePrefix:
                                type: string
                              nameSuffix:
                                type: string
                              namespace:
                                type: string
                              patches:
                                items:
                                  description: KustomizePatch is an entry of a kustomization's
                                    patches.
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      type: object
                                    patch:
                                      type: string
                                    path:
                                      type: string
                                    target:
                                      description: KustomizeSelector picks the objects
                                        to patch.
                                      properties:
                                        annotationSelector:
                                          type: string
                                        group:
                                          type: string
                                        kind:
                                          type: string
                                        labelSelector:
                                          type: string
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                        version:
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              replicas:
                                items:
                                  description: KustomizeReplica scales a workload.
                                  properties:
                                    count:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    name:
                                      type: string
                                  required:
                                  - count
                                  - name
                                  type: object
                                type: array
                              version:
                                type: string
                            type: object
                          name:
                            type: string
                          path:
                            type: string
                          plugin:
                            description: ApplicationSourcePlugin picks a plugin, and
                              holds its inputs.
                            properties:
                              env:
                                items:
                                  description: EnvEntry is a variable for a plugin.
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              name:
                                type: string
                              parameters:
                                items:
                                  description: ApplicationSourcePluginParameter is
                                    a string, a map or an array. Empty is not unset.
                                  properties:
                                    array:
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    name:
                                      type: string
                                    string:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ref:
                            description: Lends this source's files to the others,
                              as $ref/path.
                            type: string
                          repoURL:
                            type: string
                          tagPrefix:
                            description: Precedes the version in the tags that a range
                              matches.
                            type: string
                          targetRevision:
                            description: A branch, tag, commit, digest, version or
                              range. Empty means HEAD.
                            type: string
                        required:
                        - repoURL
                        type: object
                      type: array
                  required:
                  - deployedAt
                  - id
                  type: object
                type: array
              observedAt:
                description: No longer written.
                format: date-time
                type: string
              operationState:
                description: OperationState is the running operation, or the last
                  one.
                properties:
                  finishedAt:
                    format: date-time
                    type: string
                  message:
                    type: string
                  operation:
                    description: Operation is a request to sync.
                    properties:
                      info:
                        items:
                          description: Info is a note for people to read.
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      initiatedBy:
                        description: OperationInitiator is who asked for an operation.
                        properties:
                          automated:
                            type: boolean
                          username:
                            type: string
                        type: object
                      retry:
                        description: RetryStrategy says how a failed sync is tried
                          again.
                        properties:
                          backoff:
                            description: Backoff spaces retries. A duration without
                              a unit is in seconds.
                            properties:
                              duration:
                                type: string
                              factor:
                                format: int64
                                type: integer
                              maxDuration:
                                type: string
                            type: object
                          limit:
                            description: The number of retries. Negative means no
                              end.
                            format: int64
                            type: integer
                          refresh:
                            description: Retries with the newest revision.
                            type: boolean
                        type: object
                      sync:
                        description: SyncOperation says what to sync, and how.
                        properties:
                          autoHealAttemptsCount:
                            format: int64
                            type: integer
                          dryRun:
                            type: boolean
                          manifests:
                            description: Replaces the sources with these objects.
                            items:
                              type: string
                            type: array
                          prune:
                            type: boolean
                          resources:
                            description: Limits the sync to these objects.
                            items:
                              description: SyncOperationResource names an object to
                                sync.
                              properties:
                                group:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                            type: array
                          revision:
                            type: string
                          revisions:
                            items:
                              type: string
                            type: array
                          source:
                            description: Replaces the spec's source, as in a rollback.
                            properties:
                              chart:
                                description: A chart of the Helm repository at repoURL.
                                type: string
                              directory:
                                description: ApplicationSourceDirectory picks plain
                                  manifests and Jsonnet files.
                                properties:
                                  exclude:
                                    type: string
                                  include:
                                    type: string
                                  jsonnet:
                                    description: ApplicationSourceJsonnet holds Jsonnet's
                                      inputs.
                                    properties:
                                      extVars:
                                        items:
                                          description: JsonnetVar is a string, or
                                            Jsonnet code.
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                      libs:
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        items:
                                          description: JsonnetVar is a string, or
                                            Jsonnet code.
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    type: boolean
                                type: object
                              helm:
                                description: ApplicationSourceHelm holds a chart's
                                  values and options.
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    items:
                                      description: HelmFileParameter is one --set-file.
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    type: boolean
                                  kubeVersion:
                                    type: string
                                  namespace:
                                    type: string
                                  parameters:
                                    items:
                                      description: HelmParameter is one --set, or
                                        --set-string.
                                      properties:
                                        forceString:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    type: boolean
                                  releaseName:
                                    type: string
                                  skipCrds:
                                    type: boolean
                                  skipSchemaValidation:
                                    type: boolean
                                  skipTests:
                                    type: boolean
                                  valueFiles:
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    description: YAML. Ignored if valuesObject is
                                      set.
                                    type: string
                                  valuesObject:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    type: string
                                type: object
                              kustomize:
                                description: ApplicationSourceKustomize holds edits
                                  to the top kustomization.
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    type: boolean
                                  forceCommonLabels:
                                    type: boolean
                                  ignoreMissingComponents:
                                    type: boolean
                                  images:
                                    items:
                                      type: string
                                    type: array
                                  kubeVersion:
                                    type: string
                                  labelIncludeTemplates:
                                    type: boolean
                                  labelWithoutSelector:
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    items:
                                      description: KustomizePatch is an entry of a
                                        kustomization's patches.
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          description: KustomizeSelector picks the
                                            objects to patch.
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    items:
                                      description: KustomizeReplica scales a workload.
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      required:
                                      - count
                                      - name
                                      type: object
                                    type: array
                                  version:
                                    type: string
                                type: object
                              name:
                                type: string
                              path:
                                type: string
                              plugin:
                                description: ApplicationSourcePlugin picks a plugin,
                                  and holds its inputs.
                                properties:
                                  env:
                                    items:
                                      description: EnvEntry is a variable for a plugin.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    items:
                                      description: ApplicationSourcePluginParameter
                                        is a string, a map or an array. Empty is not
                                        unset.
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              ref:
                                description: Lends this source's files to the others,
                                  as $ref/path.
                                type: string
                              repoURL:
                                type: string
                              tagPrefix:
                                description: Precedes the version in the tags that
                                  a range matches.
                                type: string
                              targetRevision:
                                description: A branch, tag, commit, digest, version
                                  or range. Empty means HEAD.
                                type: string
                            required:
                            - repoURL
                            type: object
                          sources:
                            items:
                              description: ApplicationSource is a folder in Git, a
                                Helm chart or an OCI artifact.
                              properties:
                                chart:
                                  description: A chart of the Helm repository at repoURL.
                                  type: string
                                directory:
                                  description: ApplicationSourceDirectory picks plain
                                    manifests and Jsonnet files.
                                  properties:
                                    exclude:
                                      type: string
                                    include:
                                      type: string
                                    jsonnet:
                                      description: ApplicationSourceJsonnet holds
                                        Jsonnet's inputs.
                                      properties:
                                        extVars:
                                          items:
                                            description: JsonnetVar is a string, or
                                              Jsonnet code.
                                            properties:
                                              code:
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                        libs:
                                          items:
                                            type: string
                                          type: array
                                        tlas:
                                          items:
                                            description: JsonnetVar is a string, or
                                              Jsonnet code.
                                            properties:
                                              code:
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                      type: object
                                    recurse:
                                      type: boolean
                                  type: object
                                helm:
                                  description: ApplicationSourceHelm holds a chart's
                                    values and options.
                                  properties:
                                    apiVersions:
                                      items:
                                        type: string
                                      type: array
                                    fileParameters:
                                      items:
                                        description: HelmFileParameter is one --set-file.
                                        properties:
                                          name:
                                            type: string
                                          path:
                                            type: string
                                        type: object
                                      type: array
                                    ignoreMissingValueFiles:
                                      type: boolean
                                    kubeVersion:
                                      type: string
                                    namespace:
                                      type: string
                                    parameters:
                                      items:
                                        description: HelmParameter is one --set, or
                                          --set-string.
                                        properties:
                                          forceString:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                    passCredentials:
                                      type: boolean
                                    releaseName:
                                      type: string
                                    skipCrds:
                                      type: boolean
                                    skipSchemaValidation:
                                      type: boolean
                                    skipTests:
                                      type: boolean
                                    valueFiles:
                                      items:
                                        type: string
                                      type: array
                                    values:
                                      description: YAML. Ignored if valuesObject is
                                        set.
                                      type: string
                                    valuesObject:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    version:
                                      type: string
                                  type: object
                                kustomize:
                                  description: ApplicationSourceKustomize holds edits
                                    to the top kustomization.
                                  properties:
                                    apiVersions:
                                      items:
                                        type: string
                                      type: array
                                    commonAnnotations:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    commonAnnotationsEnvsubst:
                                      type: boolean
                                    commonLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    components:
                                      items:
                                        type: string
                                      type: array
                                    forceCommonAnnotations:
                                      type: boolean
                                    forceCommonLabels:
                                      type: boolean
                                    ignoreMissingComponents:
                                      type: boolean
                                    images:
                                      items:
                                        type: string
                                      type: array
                                    kubeVersion:
                                      type: string
                                    labelIncludeTemplates:
                                      type: boolean
                                    labelWithoutSelector:
                                      type: boolean
                                    namePrefix:
                                      type: string
                                    nameSuffix:
                                      type: string
                                    namespace:
                                      type: string
                                    patches:
                                      items:
                                        description: KustomizePatch is an entry of
                                          a kustomization's patches.
                                        properties:
                                          options:
                                            additionalProperties:
                                              type: boolean
                                            type: object
                                          patch:
                                            type: string
                                          path:
                                            type: string
                                          target:
                                            description: KustomizeSelector picks the
                                              objects to patch.
                                            properties:
                                              annotationSelector:
                                                type: string
                                              group:
                                                type: string
                                              kind:
                                                type: string
                                              labelSelector:
                                                type: string
                                              name:
                                                type: string
                                              namespace:
                                                type: string
                                              version:
                                                type: string
                                            type: object
                                        type: object
                                      type: array
                                    replicas:
                                      items:
                                        description: KustomizeReplica scales a workload.
                                        properties:
                                          count:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                                          name:
                                            type: string
                                        required:
                                        - count
                                        - name
                                        type: object
                                      type: array
                                    version:
                                      type: string
                                  type: object
                                name:
                                  type: string
                                path:
                                  type: string
                                plugin:
                                  description: ApplicationSourcePlugin picks a plugin,
                                    and holds its inputs.
                                  properties:
                                    env:
                                      items:
                                        description: EnvEntry is a variable for a
                                          plugin.
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    name:
                                      type: string
                                    parameters:
                                      items:
                                        description: ApplicationSourcePluginParameter
                                          is a string, a map or an array. Empty is
                                          not unset.
                                        properties:
                                          array:
                                            items:
                                              type: string
                                            type: array
                                          map:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          name:
                                            type: string
                                          string:
                                            type: string
                                        type: object
                                      type: array
                                  type: object
                                ref:
                                  description: Lends this source's files to the others,
                                    as $ref/path.
                                  type: string
                                repoURL:
                                  type: string
                                tagPrefix:
                                  description: Precedes the version in the tags that
                                    a range matches.
                                  type: string
                                targetRevision:
                                  description: A branch, tag, commit, digest, version
                                    or range. Empty means HEAD.
                                  type: string
                              required:
                              - repoURL
                              type: object
                            type: array
                          syncOptions:
                            description: The spec's options are not inherited.
                            items:
                              type: string
                            type: array
                          syncStrategy:
                            description: SyncStrategy chooses whether hooks run. They
                              do by default.
                            properties:
                              apply:
                                description: SyncStrategyApply syncs without hooks.
                                properties:
                                  force:
                                    description: Deletes and creates an object that
                                      cannot be patched.
                                    type: boolean
                                type: object
                              hook:
                                description: SyncStrategyHook syncs with hooks.
                                properties:
                                  force:
                                    description: Deletes and creates an object that
                                      cannot be patched.
                                    type: boolean
                                type: object
                            type: object
                        type: object
                    type: object
                  phase:
                    description: OperationPhase is how far an operation, or a hook,
                      has come.
                    type: string
                  retryCount:
                    format: int64
                    type: integer
                  startedAt:
                    format: date-time
                    type: string
                  syncResult:
                    description: SyncOperationResult is what a sync has done so far.
                    properties:
                      managedNamespaceMetadata:
                        description: ManagedNamespaceMetadata is kept on the namespace
                          that CreateNamespace makes.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                      resources:
                        items:
                          description: ResourceResult is what a sync did to one object
                            or hook.
                          properties:
                            group:
                              type: string
                            hookPhase:
                              description: Set for plain objects too.
                              type: string
                            hookType:
                              description: HookType says when a hook runs.
                              type: string
                            images:
                              items:
                                type: string
                              type: array
                            kind:
                              type: string
                            message:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                            status:
                              description: ResultCode is what a sync did to an object.
                              type: string
                            syncPhase:
                              description: SyncPhase is a part of a sync.
                              type: string
                            version:
                              type: string
                          required:
                          - group
                          - kind
                          - name
                          - namespace
                          - version
                          type: object
                        type: array
                      revision:
                        type: string
                      revisions:
                        items:
                          type: string
                        type: array
                      source:
                        description: ApplicationSource is a folder in Git, a Helm
                          chart or an OCI artifact.
                        properties:
                          chart:
                            description: A chart of the Helm repository at repoURL.
                            type: string
                          directory:
                            description: ApplicationSourceDirectory picks plain manifests
                              and Jsonnet files.
                            properties:
                              exclude:
                                type: string
                              include:
                                type: string
                              jsonnet:
                                description: ApplicationSourceJsonnet holds Jsonnet's
                                  inputs.
                                properties:
                                  extVars:
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  libs:
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                type: object
                              recurse:
                                type: boolean
                            type: object
                          helm:
                            description: ApplicationSourceHelm holds a chart's values
                              and options.
                            properties:
                              apiVersions:
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                items:
                                  description: HelmFileParameter is one --set-file.
                                  properties:
                                    name:
                                      type: string
                                    path:
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                type: boolean
                              kubeVersion:
                                type: string
                              namespace:
                                type: string
                              parameters:
                                items:
                                  description: HelmParameter is one --set, or --set-string.
                                  properties:
                                    forceString:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                type: boolean
                              releaseName:
                                type: string
                              skipCrds:
                                type: boolean
                              skipSchemaValidation:
                                type: boolean
                              skipTests:
                                type: boolean
                              valueFiles:
                                items:
                                  type: string
                                type: array
                              values:
                                description: YAML. Ignored if valuesObject is set.
                                type: string
                              valuesObject:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                type: string
                            type: object
                          kustomize:
                            description: ApplicationSourceKustomize holds edits to
                              the top kustomization.
                            properties:
                              apiVersions:
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                type: object
                              commonAnnotationsEnvsubst:
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              components:
                                items:
                                  type: string
                                type: array
                              forceCommonAnnotations:
                                type: boolean
                              forceCommonLabels:
                                type: boolean
                              ignoreMissingComponents:
                                type: boolean
                              images:
                                items:
                                  type: string
                                type: array
                              kubeVersion:
                                type: string
                              labelIncludeTemplates:
                                type: boolean
                              labelWithoutSelector:
                                type: boolean
                              namePrefix:
                                type: string
                              nameSuffix:
                                type: string
                              namespace:
                                type: string
                              patches:
                                items:
                                  description: KustomizePatch is an entry of a kustomization's
                                    patches.
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      type: object
                                    patch:
                                      type: string
                                    path:
                                      type: string
                                    target:
                                      description: KustomizeSelector picks the objects
                                        to patch.
                                      properties:
                                        annotationSelector:
                                          type: string
                                        group:
                                          type: string
                                        kind:
                                          type: string
                                        labelSelector:
                                          type: string
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                        version:
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              replicas:
                                items:
                                  description: KustomizeReplica scales a workload.
                                  properties:
                                    count:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    name:
                                      type: string
                                  required:
                                  - count
                                  - name
                                  type: object
                                type: array
                              version:
                                type: string
                            type: object
                          name:
                            type: string
                          path:
                            type: string
                          plugin:
                            description: ApplicationSourcePlugin picks a plugin, and
                              holds its inputs.
                            properties:
                              env:
                                items:
                                  description: EnvEntry is a variable for a plugin.
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              name:
                                type: string
                              parameters:
                                items:
                                  description: ApplicationSourcePluginParameter is
                                    a string, a map or an array. Empty is not unset.
                                  properties:
                                    array:
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    name:
                                      type: string
                                    string:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ref:
                            description: Lends this source's files to the others,
                              as $ref/path.
                            type: string
                          repoURL:
                            type: string
                          tagPrefix:
                            description: Precedes the version in the tags that a range
                              matches.
                            type: string
                          targetRevision:
                            description: A branch, tag, commit, digest, version or
                              range. Empty means HEAD.
                            type: string
                        required:
                        - repoURL
                        type: object
                      sources:
                        items:
                          description: ApplicationSource is a folder in Git, a Helm
                            chart or an OCI artifact.
                          properties:
                            chart:
                              description: A chart of the Helm repository at repoURL.
                              type: string
                            directory:
                              description: ApplicationSourceDirectory picks plain
                                manifests and Jsonnet files.
                              properties:
                                exclude:
                                  type: string
                                include:
                                  type: string
                                jsonnet:
                                  description: ApplicationSourceJsonnet holds Jsonnet's
                                    inputs.
                                  properties:
                                    extVars:
                                      items:
                                        description: JsonnetVar is a string, or Jsonnet
                                          code.
                                        properties:
                                          code:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    libs:
                                      items:
                                        type: string
                                      type: array
                                    tlas:
                                      items:
                                        description: JsonnetVar is a string, or Jsonnet
                                          code.
                                        properties:
                                          code:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                  type: object
                                recurse:
                                  type: boolean
                              type: object
                            helm:
                              description: ApplicationSourceHelm holds a chart's values
                                and options.
                              properties:
                                apiVersions:
                                  items:
                                    type: string
                                  type: array
                                fileParameters:
                                  items:
                                    description: HelmFileParameter is one --set-file.
                                    properties:
                                      name:
                                        type: string
                                      path:
                                        type: string
                                    type: object
                                  type: array
                                ignoreMissingValueFiles:
                                  type: boolean
                                kubeVersion:
                                  type: string
                                namespace:
                                  type: string
                                parameters:
                                  items:
                                    description: HelmParameter is one --set, or --set-string.
                                    properties:
                                      forceString:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                passCredentials:
                                  type: boolean
                                releaseName:
                                  type: string
                                skipCrds:
                                  type: boolean
                                skipSchemaValidation:
                                  type: boolean
                                skipTests:
                                  type: boolean
                                valueFiles:
                                  items:
                                    type: string
                                  type: array
                                values:
                                  description: YAML. Ignored if valuesObject is set.
                                  type: string
                                valuesObject:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                version:
                                  type: string
                              type: object
                            kustomize:
                              description: ApplicationSourceKustomize holds edits
                                to the top kustomization.
                              properties:
                                apiVersions:
                                  items:
                                    type: string
                                  type: array
                                commonAnnotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                commonAnnotationsEnvsubst:
                                  type: boolean
                                commonLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                components:
                                  items:
                                    type: string
                                  type: array
                                forceCommonAnnotations:
                                  type: boolean
                                forceCommonLabels:
                                  type: boolean
                                ignoreMissingComponents:
                                  type: boolean
                                images:
                                  items:
                                    type: string
                                  type: array
                                kubeVersion:
                                  type: string
                                labelIncludeTemplates:
                                  type: boolean
                                labelWithoutSelector:
                                  type: boolean
                                namePrefix:
                                  type: string
                                nameSuffix:
                                  type: string
                                namespace:
                                  type: string
                                patches:
                                  items:
                                    description: KustomizePatch is an entry of a kustomization's
                                      patches.
                                    properties:
                                      options:
                                        additionalProperties:
                                          type: boolean
                                        type: object
                                      patch:
                                        type: string
                                      path:
                                        type: string
                                      target:
                                        description: KustomizeSelector picks the objects
                                          to patch.
                                        properties:
                                          annotationSelector:
                                            type: string
                                          group:
                                            type: string
                                          kind:
                                            type: string
                                          labelSelector:
                                            type: string
                                          name:
                                            type: string
                                          namespace:
                                            type: string
                                          version:
                                            type: string
                                        type: object
                                    type: object
                                  type: array
                                replicas:
                                  items:
                                    description: KustomizeReplica scales a workload.
                                    properties:
                                      count:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        x-kubernetes-int-or-string: true
                                      name:
                                        type: string
                                    required:
                                    - count
                                    - name
                                    type: object
                                  type: array
                                version:
                                  type: string
                              type: object
                            name:
                              type: string
                            path:
                              type: string
                            plugin:
                              description: ApplicationSourcePlugin picks a plugin,
                                and holds its inputs.
                              properties:
                                env:
                                  items:
                                    description: EnvEntry is a variable for a plugin.
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                name:
                                  type: string
                                parameters:
                                  items:
                                    description: ApplicationSourcePluginParameter
                                      is a string, a map or an array. Empty is not
                                      unset.
                                    properties:
                                      array:
                                        items:
                                          type: string
                                        type: array
                                      map:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      name:
                                        type: string
                                      string:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            ref:
                              description: Lends this source's files to the others,
                                as $ref/path.
                              type: string
                            repoURL:
                              type: string
                            tagPrefix:
                              description: Precedes the version in the tags that a
                                range matches.
                              type: string
                            targetRevision:
                              description: A branch, tag, commit, digest, version
                                or range. Empty means HEAD.
                              type: string
                          required:
                          - repoURL
                          type: object
                        type: array
                    required:
                    - revision
                    type: object
                required:
                - operation
                - phase
                - startedAt
                type: object
              reconciledAt:
                format: date-time
                type: string
              resourceHealthSource:
                description: '"appTree" if resources leaves each object''s health
                  out.'
                type: string
              resources:
                items:
                  description: ResourceStatus is the state of one managed object.
                  properties:
                    group:
                      type: string
                    health:
                      description: HealthStatus is one object's health.
                      properties:
                        lastTransitionTime:
                          format: date-time
                          type: string
                        message:
                          type: string
                        status:
                          description: HealthStatusCode says whether an object does
                            its job.
                          type: string
                      type: object
                    hook:
                      type: boolean
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    requiresDeletionConfirmation:
                      type: boolean
                    requiresPruning:
                      type: boolean
                    status:
                      description: SyncStatusCode says whether the cluster equals
                        the sources.
                      type: string
                    syncWave:
                      format: int64
                      type: integer
                    version:
                      type: string
                  type: object
                type: array
              sourceHydrator:
                description: SourceHydratorStatus is what the hydrator last did.
                properties:
                  currentOperation:
                    description: HydrateOperation is one run of the hydrator.
                    properties:
                      drySHA:
                        type: string
                      finishedAt:
                        format: date-time
                        type: string
                      hydratedSHA:
                        type: string
                      message:
                        type: string
                      phase:
                        type: string
                      sourceHydrator:
                        description: SourceHydrator commits rendered manifests to
                          a branch, and syncs from there.
                        properties:
                          drySource:
                            description: DrySource is what the hydrator renders.
                            properties:
                              directory:
                                description: ApplicationSourceDirectory picks plain
                                  manifests and Jsonnet files.
                                properties:
                                  exclude:
                                    type: string
                                  include:
                                    type: string
                                  jsonnet:
                                    description: ApplicationSourceJsonnet holds Jsonnet's
                                      inputs.
                                    properties:
                                      extVars:
                                        items:
                                          description: JsonnetVar is a string, or
                                            Jsonnet code.
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                      libs:
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        items:
                                          description: JsonnetVar is a string, or
                                            Jsonnet code.
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    type: boolean
                                type: object
                              helm:
                                description: ApplicationSourceHelm holds a chart's
                                  values and options.
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    items:
                                      description: HelmFileParameter is one --set-file.
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    type: boolean
                                  kubeVersion:
                                    type: string
                                  namespace:
                                    type: string
                                  parameters:
                                    items:
                                      description: HelmParameter is one --set, or
                                        --set-string.
                                      properties:
                                        forceString:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    type: boolean
                                  releaseName:
                                    type: string
                                  skipCrds:
                                    type: boolean
                                  skipSchemaValidation:
                                    type: boolean
                                  skipTests:
                                    type: boolean
                                  valueFiles:
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    description: YAML. Ignored if valuesObject is
                                      set.
                                    type: string
                                  valuesObject:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    type: string
                                type: object
                              kustomize:
                                description: ApplicationSourceKustomize holds edits
                                  to the top kustomization.
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    type: boolean
                                  forceCommonLabels:
                                    type: boolean
                                  ignoreMissingComponents:
                                    type: boolean
                                  images:
                                    items:
                                      type: string
                                    type: array
                                  kubeVersion:
                                    type: string
                                  labelIncludeTemplates:
                                    type: boolean
                                  labelWithoutSelector:
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    items:
                                      description: KustomizePatch is an entry of a
                                        kustomization's patches.
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          description: KustomizeSelector picks the
                                            objects to patch.
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    items:
                                      description: KustomizeReplica scales a workload.
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      required:
                                      - count
                                      - name
                                      type: object
                                    type: array
                                  version:
                                    type: string
                                type: object
                              path:
                                type: string
                              plugin:
                                description: ApplicationSourcePlugin picks a plugin,
                                  and holds its inputs.
                                properties:
                                  env:
                                    items:
                                      description: EnvEntry is a variable for a plugin.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    items:
                                      description: ApplicationSourcePluginParameter
                                        is a string, a map or an array. Empty is not
                                        unset.
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              repoURL:
                                type: string
                              targetRevision:
                                type: string
                            required:
                            - path
                            - repoURL
                            - targetRevision
                            type: object
                          hydrateTo:
                            description: HydrateTo is a staging branch for rendered
                              manifests.
                            properties:
                              targetBranch:
                                type: string
                            required:
                            - targetBranch
                            type: object
                          syncSource:
                            description: SyncSource is where rendered manifests are
                              synced from.
                            properties:
                              path:
                                type: string
                              repoURL:
                                type: string
                              targetBranch:
                                type: string
                            required:
                            - path
                            - targetBranch
                            type: object
                        required:
                        - drySource
                        - syncSource
                        type: object
                      startedAt:
                        format: date-time
                        type: string
                    required:
                    - message
                    - phase
                    type: object
                  lastComparedDryRevision:
                    type: string
                  lastSuccessfulOperation:
                    description: SuccessfulHydrateOperation ties a rendered commit
                      to its source.
                    properties:
                      drySHA:
                        type: string
                      hydratedSHA:
                        type: string
                      sourceHydrator:
                        description: SourceHydrator commits rendered manifests to
                          a branch, and syncs from there.
                        properties:
                          drySource:
                            description: DrySource is what the hydrator renders.
                            properties:
                              directory:
                                description: ApplicationSourceDirectory picks plain
                                  manifests and Jsonnet files.
                                properties:
                                  exclude:
                                    type: string
                                  include:
                                    type: string
                                  jsonnet:
                                    description: ApplicationSourceJsonnet holds Jsonnet's
                                      inputs.
                                    properties:
                                      extVars:
                                        items:
                                          description: JsonnetVar is a string, or
                                            Jsonnet code.
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                      libs:
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        items:
                                          description: JsonnetVar is a string, or
                                            Jsonnet code.
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    type: boolean
                                type: object
                              helm:
                                description: ApplicationSourceHelm holds a chart's
                                  values and options.
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    items:
                                      description: HelmFileParameter is one --set-file.
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    type: boolean
                                  kubeVersion:
                                    type: string
                                  namespace:
                                    type: string
                                  parameters:
                                    items:
                                      description: HelmParameter is one --set, or
                                        --set-string.
                                      properties:
                                        forceString:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    type: boolean
                                  releaseName:
                                    type: string
                                  skipCrds:
                                    type: boolean
                                  skipSchemaValidation:
                                    type: boolean
                                  skipTests:
                                    type: boolean
                                  valueFiles:
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    description: YAML. Ignored if valuesObject is
                                      set.
                                    type: string
                                  valuesObject:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    type: string
                                type: object
                              kustomize:
                                description: ApplicationSourceKustomize holds edits
                                  to the top kustomization.
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    type: boolean
                                  forceCommonLabels:
                                    type: boolean
                                  ignoreMissingComponents:
                                    type: boolean
                                  images:
                                    items:
                                      type: string
                                    type: array
                                  kubeVersion:
                                    type: string
                                  labelIncludeTemplates:
                                    type: boolean
                                  labelWithoutSelector:
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    items:
                                      description: KustomizePatch is an entry of a
                                        kustomization's patches.
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          description: KustomizeSelector picks the
                                            objects to patch.
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    items:
                                      description: KustomizeReplica scales a workload.
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      required:
                                      - count
                                      - name
                                      type: object
                                    type: array
                                  version:
                                    type: string
                                type: object
                              path:
                                type: string
                              plugin:
                                description: ApplicationSourcePlugin picks a plugin,
                                  and holds its inputs.
                                properties:
                                  env:
                                    items:
                                      description: EnvEntry is a variable for a plugin.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    items:
                                      description: ApplicationSourcePluginParameter
                                        is a string, a map or an array. Empty is not
                                        unset.
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              repoURL:
                                type: string
                              targetRevision:
                                type: string
                            required:
                            - path
                            - repoURL
                            - targetRevision
                            type: object
                          hydrateTo:
                            description: HydrateTo is a staging branch for rendered
                              manifests.
                            properties:
                              targetBranch:
                                type: string
                            required:
                            - targetBranch
                            type: object
                          syncSource:
                            description: SyncSource is where rendered manifests are
                              synced from.
                            properties:
                              path:
                                type: string
                              repoURL:
                                type: string
                              targetBranch:
                                type: string
                            required:
                            - path
                            - targetBranch
                            type: object
                        required:
                        - drySource
                        - syncSource
                        type: object
                    type: object
                type: object
              sourceType:
                description: ApplicationSourceType is the tool that renders a source.
                type: string
              sourceTypes:
                items:
                  description: ApplicationSourceType is the tool that renders a source.
                  type: string
                type: array
              summary:
                description: ApplicationSummary gathers facts from the live objects.
                properties:
                  externalURLs:
                    items:
                      type: string
                    type: array
                  images:
                    items:
                      type: string
                    type: array
                  isAppOfApps:
                    type: boolean
                type: object
              sync:
                description: SyncStatus is the result of the last comparison.
                properties:
                  comparedTo:
                    description: ComparedTo is the spec that the last comparison used.
                    properties:
                      destination:
                        description: ApplicationDestination is a cluster, by server
                          or by name, and a namespace in it.
                        properties:
                          name:
                            type: string
                          namespace:
                            description: For the objects that name none.
                            type: string
                          server:
                            type: string
                        type: object
                      ignoreDifferences:
                        items:
                          description: ResourceIgnoreDifferences leaves fields of
                            the matching objects out of the comparison.
                          properties:
                            group:
                              type: string
                            jqPathExpressions:
                              items:
                                type: string
                              type: array
                            jsonPointers:
                              items:
                                type: string
                              type: array
                            kind:
                              type: string
                            managedFieldsManagers:
                              items:
                                type: string
                              type: array
                            name:
                              type: string
                            namespace:
                              type: string
                          required:
                          - kind
                          type: object
                        type: array
                      source:
                        description: ApplicationSource is a folder in Git, a Helm
                          chart or an OCI artifact.
                        properties:
                          chart:
                            description: A chart of the Helm repository at repoURL.
                            type: string
                          directory:
                            description: ApplicationSourceDirectory picks plain manifests
                              and Jsonnet files.
                            properties:
                              exclude:
                                type: string
                              include:
                                type: string
                              jsonnet:
                                description: ApplicationSourceJsonnet holds Jsonnet's
                                  inputs.
                                properties:
                                  extVars:
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  libs:
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                type: object
                              recurse:
                                type: boolean
                            type: object
                          helm:
                            description: ApplicationSourceHelm holds a chart's values
                              and options.
                            properties:
                              apiVersions:
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                items:
                                  description: HelmFileParameter is one --set-file.
                                  properties:
                                    name:
                                      type: string
                                    path:
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                type: boolean
                              kubeVersion:
                                type: string
                              namespace:
                                type: string
                              parameters:
                                items:
                                  description: HelmParameter is one --set, or --set-string.
                                  properties:
                                    forceString:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                type: boolean
                              releaseName:
                                type: string
                              skipCrds:
                                type: boolean
                              skipSchemaValidation:
                                type: boolean
                              skipTests:
                                type: boolean
                              valueFiles:
                                items:
                                  type: string
                                type: array
                              values:
                                description: YAML. Ignored if valuesObject is set.
                                type: string
                              valuesObject:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                type: string
                            type: object
                          kustomize:
                            description: ApplicationSourceKustomize holds edits to
                              the top kustomization.
                            properties:
                              apiVersions:
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                type: object
                              commonAnnotationsEnvsubst:
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              components:
                                items:
                                  type: string
                                type: array
                              forceCommonAnnotations:
                                type: boolean
                              forceCommonLabels:
                                type: boolean
                              ignoreMissingComponents:
                                type: boolean
                              images:
                                items:
                                  type: string
                                type: array
                              kubeVersion:
                                type: string
                              labelIncludeTemplates:
                                type: boolean
                              labelWithoutSelector:
                                type: boolean
                              namePrefix:
                                type: string
                              nameSuffix:
                                type: string
                              namespace:
                                type: string
                              patches:
                                items:
                                  description: KustomizePatch is an entry of a kustomization's
                                    patches.
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      type: object
                                    patch:
                                      type: string
                                    path:
                                      type: string
                                    target:
                                      description: KustomizeSelector picks the objects
                                        to patch.
                                      properties:
                                        annotationSelector:
                                          type: string
                                        group:
                                          type: string
                                        kind:
                                          type: string
                                        labelSelector:
                                          type: string
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                        version:
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              replicas:
                                items:
                                  description: KustomizeReplica scales a workload.
                                  properties:
                                    count:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    name:
                                      type: string
                                  required:
                                  - count
                                  - name
                                  type: object
                                type: array
                              version:
                                type: string
                            type: object
                          name:
                            type: string
                          path:
                            type: string
                          plugin:
                            description: ApplicationSourcePlugin picks a plugin, and
                              holds its inputs.
                            properties:
                              env:
                                items:
                                  description: EnvEntry is a variable for a plugin.
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              name:
                                type: string
                              parameters:
                                items:
                                  description: ApplicationSourcePluginParameter is
                                    a string, a map or an array. Empty is not unset.
                                  properties:
                                    array:
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    name:
                                      type: string
                                    string:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ref:
                            description: Lends this source's files to the others,
                              as $ref/path.
                            type: string
                          repoURL:
                            type: string
                          tagPrefix:
                            description: Precedes the version in the tags that a range
                              matches.
                            type: string
                          targetRevision:
                            description: A branch, tag, commit, digest, version or
                              range. Empty means HEAD.
                            type: string
                        required:
                        - repoURL
                        type: object
                      sources:
                        items:
                          description: ApplicationSource is a folder in Git, a Helm
                            chart or an OCI artifact.
                          properties:
                            chart:
                              description: A chart of the Helm repository at repoURL.
                              type: string
                            directory:
                              description: ApplicationSourceDirectory picks plain
                                manifests and Jsonnet files.
                              properties:
                                exclude:
                                  type: string
                                include:
                                  type: string
                                jsonnet:
                                  description: ApplicationSourceJsonnet holds Jsonnet's
                                    inputs.
                                  properties:
                                    extVars:
                                      items:
                                        description: JsonnetVar is a string, or Jsonnet
                                          code.
                                        properties:
                                          code:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    libs:
                                      items:
                                        type: string
                                      type: array
                                    tlas:
                                      items:
                                        description: JsonnetVar is a string, or Jsonnet
                                          code.
                                        properties:
                                          code:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                  type: object
                                recurse:
                                  type: boolean
                              type: object
                            helm:
                              description: ApplicationSourceHelm holds a chart's values
                                and options.
                              properties:
                                apiVersions:
                                  items:
                                    type: string
                                  type: array
                                fileParameters:
                                  items:
                                    description: HelmFileParameter is one --set-file.
                                    properties:
                                      name:
                                        type: string
                                      path:
                                        type: string
                                    type: object
                                  type: array
                                ignoreMissingValueFiles:
                                  type: boolean
                                kubeVersion:
                                  type: string
                                namespace:
                                  type: string
                                parameters:
                                  items:
                                    description: HelmParameter is one --set, or --set-string.
                                    properties:
                                      forceString:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                passCredentials:
                                  type: boolean
                                releaseName:
                                  type: string
                                skipCrds:
                                  type: boolean
                                skipSchemaValidation:
                                  type: boolean
                                skipTests:
                                  type: boolean
                                valueFiles:
                                  items:
                                    type: string
                                  type: array
                                values:
                                  description: YAML. Ignored if valuesObject is set.
                                  type: string
                                valuesObject:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                version:
                                  type: string
                              type: object
                            kustomize:
                              description: ApplicationSourceKustomize holds edits
                                to the top kustomization.
                              properties:
                                apiVersions:
                                  items:
                                    type: string
                                  type: array
                                commonAnnotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                commonAnnotationsEnvsubst:
                                  type: boolean
                                commonLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                components:
                                  items:
                                    type: string
                                  type: array
                                forceCommonAnnotations:
                                  type: boolean
                                forceCommonLabels:
                                  type: boolean
                                ignoreMissingComponents:
                                  type: boolean
                                images:
                                  items:
                                    type: string
                                  type: array
                                kubeVersion:
                                  type: string
                                labelIncludeTemplates:
                                  type: boolean
                                labelWithoutSelector:
                                  type: boolean
                                namePrefix:
                                  type: string
                                nameSuffix:
                                  type: string
                                namespace:
                                  type: string
                                patches:
                                  items:
                                    description: KustomizePatch is an entry of a kustomization's
                                      patches.
                                    properties:
                                      options:
                                        additionalProperties:
                                          type: boolean
                                        type: object
                                      patch:
                                        type: string
                                      path:
                                        type: string
                                      target:
                                        description: KustomizeSelector picks the objects
                                          to patch.
                                        properties:
                                          annotationSelector:
                                            type: string
                                          group:
                                            type: string
                                          kind:
                                            type: string
                                          labelSelector:
                                            type: string
                                          name:
                                            type: string
                                          namespace:
                                            type: string
                                          version:
                                            type: string
                                        type: object
                                    type: object
                                  type: array
                                replicas:
                                  items:
                                    description: KustomizeReplica scales a workload.
                                    properties:
                                      count:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        x-kubernetes-int-or-string: true
                                      name:
                                        type: string
                                    required:
                                    - count
                                    - name
                                    type: object
                                  type: array
                                version:
                                  type: string
                              type: object
                            name:
                              type: string
                            path:
                              type: string
                            plugin:
                              description: ApplicationSourcePlugin picks a plugin,
                                and holds its inputs.
                              properties:
                                env:
                                  items:
                                    description: EnvEntry is a variable for a plugin.
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                name:
                                  type: string
                                parameters:
                                  items:
                                    description: ApplicationSourcePluginParameter
                                      is a string, a map or an array. Empty is not
                                      unset.
                                    properties:
                                      array:
                                        items:
                                          type: string
                                        type: array
                                      map:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      name:
                                        type: string
                                      string:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            ref:
                              description: Lends this source's files to the others,
                                as $ref/path.
                              type: string
                            repoURL:
                              type: string
                            tagPrefix:
                              description: Precedes the version in the tags that a
                                range matches.
                              type: string
                            targetRevision:
                              description: A branch, tag, commit, digest, version
                                or range. Empty means HEAD.
                              type: string
                          required:
                          - repoURL
                          type: object
                        type: array
                    required:
                    - destination
                    type: object
                  revision:
                    type: string
                  revisions:
                    description: One for each of sources, in order.
                    items:
                      type: string
                    type: array
                  status:
                    description: SyncStatusCode says whether the cluster equals the
                      sources.
                    type: string
                required:
                - status
                type: object
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: applicationsets.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: ApplicationSet
    listKind: ApplicationSetList
    plural: applicationsets
    shortNames:
    - appset
    - appsets
    singular: applicationset
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ApplicationSet makes an Application from a template for each
          set of generated parameters.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ApplicationSetSpec says which Applications to make, and how
              to change them.
            properties:
              applyNestedSelectors:
                type: boolean
              generators:
                items:
                  description: ApplicationSetGenerator gives sets of parameters. One
                    generator is set, and perhaps a selector.
                  properties:
                    clusterDecisionResource:
                      description: DuckTypeGenerator gives the clusters that another
                        resource's status lists.
                      properties:
                        configMapRef:
                          type: string
                        labelSelector:
                          description: |-
                            A label selector is a label query over a set of resources. The result of matchLabels and
                            matchExpressions are ANDed. An empty label selector matches all objects. A null
                            label selector matches no objects.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        name:
                          type: string
                        requeueAfterSeconds:
                          format: int64
                          type: integer
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          type: object
                      required:
                      - configMapRef
                      type: object
                    clusters:
                      description: ClusterGenerator gives the registered clusters.
                      properties:
                        flatList:
                          description: Gives one set of parameters that lists all
                            the clusters.
                          type: boolean
                        selector:
                          description: |-
                            A label selector is a label query over a set of resources. The result of matchLabels and
                            matchExpressions are ANDed. An empty label selector matches all objects. A null
                            label selector matches no objects.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    git:
                      description: GitGenerator gives a repository's folders, or the
                        content of its files.
                      properties:
                        directories:
                          items:
                            description: GitDirectoryGeneratorItem is a glob of folders.
                            properties:
                              exclude:
                                type: boolean
                              path:
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        files:
                          items:
                            description: GitFileGeneratorItem is a glob of files.
                            properties:
                              exclude:
                                type: boolean
                              path:
                                type: string
                            required:
                            - path
                            type: object
                          type: array
                        pathParamPrefix:
                          type: string
                        repoURL:
                          type: string
                        requeueAfterSeconds:
                          format: int64
                          type: integer
                        revision:
                          type: string
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          type: object
                      required:
                      - repoURL
                      - revision
                      type: object
                    list:
                      description: ListGenerator gives the parameters written in it.
                      properties:
                        elements:
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        elementsYaml:
                          type: string
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    matrix:
                      description: MatrixGenerator gives every pairing of two generators'
                        parameters.
                      properties:
                        generators:
                          items:
                            description: ApplicationSetNestedGenerator is a generator
                              within a matrix or a merge.
                            properties:
                              clusterDecisionResource:
                                description: DuckTypeGenerator gives the clusters
                                  that another resource's status lists.
                                properties:
                                  configMapRef:
                                    type: string
                                  labelSelector:
                                    description: |-
                                      A label selector is a label query over a set of resources. The result of matchLabels and
                                      matchExpressions are ANDed. An empty label selector matches all objects. A null
                                      label selector matches no objects.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  name:
                                    type: string
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                required:
                                - configMapRef
                                type: object
                              clusters:
                                description: ClusterGenerator gives the registered
                                  clusters.
                                properties:
                                  flatList:
                                    description: Gives one set of parameters that
                                      lists all the clusters.
                                    type: boolean
                                  selector:
                                    description: |-
                                      A label selector is a label query over a set of resources. The result of matchLabels and
                                      matchExpressions are ANDed. An empty label selector matches all objects. A null
                                      label selector matches no objects.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              git:
                                description: GitGenerator gives a repository's folders,
                                  or the content of its files.
                                properties:
                                  directories:
                                    items:
                                      description: GitDirectoryGeneratorItem is a
                                        glob of folders.
                                      properties:
                                        exclude:
                                          type: boolean
                                        path:
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    type: array
                                  files:
                                    items:
                                      description: GitFileGeneratorItem is a glob
                                        of files.
                                      properties:
                                        exclude:
                                          type: boolean
                                        path:
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    type: array
                                  pathParamPrefix:
                                    type: string
                                  repoURL:
                                    type: string
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  revision:
                                    type: string
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                required:
                                - repoURL
                                - revision
                                type: object
                              list:
                                description: ListGenerator gives the parameters written
                                  in it.
                                properties:
                                  elements:
                                    items:
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  elementsYaml:
                                    type: string
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                              matrix:
                                description: Raw, because a CRD's schema cannot be
                                  recursive.
                                x-kubernetes-preserve-unknown-fields: true
                              merge:
                                x-kubernetes-preserve-unknown-fields: true
                              plugin:
                                description: PluginGenerator asks an HTTP service
                                  for parameters.
                                properties:
                                  configMapRef:
                                    description: PluginConfigMapRef names the ConfigMap
                                      with a plugin's address and token.
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  input:
                                    description: PluginInput is sent to a plugin.
                                    properties:
                                      parameters:
                                        additionalProperties:
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                    type: object
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                required:
                                - configMapRef
                                type: object
                              pullRequest:
                                description: PullRequestGenerator gives a repository's
                                  open pull requests.
                                properties:
                                  azuredevops:
                                    description: PullRequestGeneratorAzureDevOps names
                                      an Azure DevOps repository.
                                    properties:
                                      api:
                                        type: string
                                      labels:
                                        items:
                                          type: string
                                        type: array
                                      organization:
                                        type: string
                                      project:
                                        type: string
                                      repo:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - organization
                                    - project
                                    - repo
                                    type: object
                                  bitbucket:
                                    description: PullRequestGeneratorBitbucket names
                                      a Bitbucket Cloud repository.
                                    properties:
                                      api:
                                        type: string
                                      basicAuth:
                                        description: BasicAuthBitbucketServer is a
                                          user and a password.
                                        properties:
                                          passwordRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerTokenBitbucketCloud is
                                          a Bitbucket Cloud token.
                                        properties:
                                          tokenRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      owner:
                                        type: string
                                      repo:
                                        type: string
                                    required:
                                    - owner
                                    - repo
                                    type: object
                                  bitbucketServer:
                                    description: PullRequestGeneratorBitbucketServer
                                      names a Bitbucket Server repository.
                                    properties:
                                      api:
                                        type: string
                                      basicAuth:
                                        description: BasicAuthBitbucketServer is a
                                          user and a password.
                                        properties:
                                          passwordRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerTokenBitbucket is a Bitbucket
                                          Server token.
                                        properties:
                                          tokenRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      caRef:
                                        description: ConfigMapKeyRef names a key of
                                          a ConfigMap.
                                        properties:
                                          configMapName:
                                            type: string
                                          key:
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        type: boolean
                                      project:
                                        type: string
                                      repo:
                                        type: string
                                    required:
                                    - api
                                    - project
                                    - repo
                                    type: object
                                  continueOnRepoNotFoundError:
                                    type: boolean
                                  filters:
                                    description: A pull request must pass one of them.
                                    items:
                                      description: PullRequestGeneratorFilter passes
                                        a pull request that matches all its regular
                                        expressions.
                                      properties:
                                        branchMatch:
                                          type: string
                                        targetBranchMatch:
                                          type: string
                                        titleMatch:
                                          type: string
                                      type: object
                                    type: array
                                  gitea:
                                    description: PullRequestGeneratorGitea names a
                                      Gitea repository.
                                    properties:
                                      api:
                                        type: string
                                      insecure:
                                        type: boolean
                                      labels:
                                        items:
                                          type: string
                                        type: array
                                      owner:
                                        type: string
                                      repo:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - api
                                    - owner
                                    - repo
                                    type: object
                                  github:
                                    description: PullRequestGeneratorGithub names
                                      a GitHub repository.
                                    properties:
                                      api:
                                        type: string
                                      appSecretName:
                                        type: string
                                      labels:
                                        items:
                                          type: string
                                        type: array
                                      owner:
                                        type: string
                                      repo:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - owner
                                    - repo
                                    type: object
                                  gitlab:
                                    description: PullRequestGeneratorGitLab names
                                      a GitLab project.
                                    properties:
                                      api:
                                        type: string
                                      caRef:
                                        description: ConfigMapKeyRef names a key of
                                          a ConfigMap.
                                        properties:
                                          configMapName:
                                            type: string
                                          key:
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        type: boolean
                                      labels:
                                        items:
                                          type: string
                                        type: array
                                      project:
                                        type: string
                                      pullRequestState:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - project
                                    type: object
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              scmProvider:
                                description: SCMProviderGenerator gives the repositories
                                  of an organization on a Git host.
                                properties:
                                  awsCodeCommit:
                                    description: SCMProviderGeneratorAWSCodeCommit
                                      lists an AWS account's repositories.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      region:
                                        type: string
                                      role:
                                        type: string
                                      tagFilters:
                                        items:
                                          description: TagFilter matches an AWS tag.
                                          properties:
                                            key:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - key
                                          type: object
                                        type: array
                                    type: object
                                  azureDevOps:
                                    description: SCMProviderGeneratorAzureDevOps lists
                                      an Azure DevOps project.
                                    properties:
                                      accessTokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      organization:
                                        type: string
                                      teamProject:
                                        type: string
                                    required:
                                    - accessTokenRef
                                    - organization
                                    - teamProject
                                    type: object
                                  bitbucket:
                                    description: SCMProviderGeneratorBitbucket lists
                                      a Bitbucket Cloud workspace.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      appPasswordRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      owner:
                                        type: string
                                      user:
                                        type: string
                                    required:
                                    - appPasswordRef
                                    - owner
                                    - user
                                    type: object
                                  bitbucketServer:
                                    description: SCMProviderGeneratorBitbucketServer
                                      lists a Bitbucket Server project.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      basicAuth:
                                        description: BasicAuthBitbucketServer is a
                                          user and a password.
                                        properties:
                                          passwordRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerTokenBitbucket is a Bitbucket
                                          Server token.
                                        properties:
                                          tokenRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      caRef:
                                        description: ConfigMapKeyRef names a key of
                                          a ConfigMap.
                                        properties:
                                          configMapName:
                                            type: string
                                          key:
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        type: boolean
                                      project:
                                        type: string
                                    required:
                                    - api
                                    - project
                                    type: object
                                  cloneProtocol:
                                    type: string
                                  filters:
                                    description: A repository must pass one of them.
                                    items:
                                      description: SCMProviderGeneratorFilter passes
                                        a repository that meets all its tests.
                                      properties:
                                        branchMatch:
                                          type: string
                                        labelMatch:
                                          type: string
                                        pathsDoNotExist:
                                          items:
                                            type: string
                                          type: array
                                        pathsExist:
                                          items:
                                            type: string
                                          type: array
                                        repositoryMatch:
                                          type: string
                                      type: object
                                    type: array
                                  gitea:
                                    description: SCMProviderGeneratorGitea lists a
                                      Gitea organization.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      excludeArchivedRepos:
                                        type: boolean
                                      insecure:
                                        type: boolean
                                      owner:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - api
                                    - owner
                                    type: object
                                  github:
                                    description: SCMProviderGeneratorGithub lists
                                      a GitHub organization.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      appSecretName:
                                        type: string
                                      excludeArchivedRepos:
                                        type: boolean
                                      organization:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - organization
                                    type: object
                                  gitlab:
                                    description: SCMProviderGeneratorGitlab lists
                                      a GitLab group.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      caRef:
                                        description: ConfigMapKeyRef names a key of
                                          a ConfigMap.
                                        properties:
                                          configMapName:
                                            type: string
                                          key:
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      group:
                                        type: string
                                      includeArchivedRepos:
                                        type: boolean
                                      includeSharedProjects:
                                        description: Unset means true.
                                        type: boolean
                                      includeSubgroups:
                                        type: boolean
                                      insecure:
                                        type: boolean
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      topic:
                                        type: string
                                    required:
                                    - group
                                    type: object
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              selector:
                                description: |-
                                  A label selector is a label query over a set of resources. The result of matchLabels and
                                  matchExpressions are ANDed. An empty label selector matches all objects. A null
                                  label selector matches no objects.
                                properties:
                                  matchExpressions:
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            operator represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists and DoesNotExist.
                                          type: string
                                        values:
                                          description: |-
                                            values is an array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. This array is replaced during a strategic
                                            merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: |-
                                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          type: array
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - generators
                      type: object
                    merge:
                      description: MergeGenerator overrides the first generator's
                        parameters with those of the others that share its keys.
                      properties:
                        generators:
                          items:
                            description: ApplicationSetNestedGenerator is a generator
                              within a matrix or a merge.
                            properties:
                              clusterDecisionResource:
                                description: DuckTypeGenerator gives the clusters
                                  that another resource's status lists.
                                properties:
                                  configMapRef:
                                    type: string
                                  labelSelector:
                                    description: |-
                                      A label selector is a label query over a set of resources. The result of matchLabels and
                                      matchExpressions are ANDed. An empty label selector matches all objects. A null
                                      label selector matches no objects.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  name:
                                    type: string
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                required:
                                - configMapRef
                                type: object
                              clusters:
                                description: ClusterGenerator gives the registered
                                  clusters.
                                properties:
                                  flatList:
                                    description: Gives one set of parameters that
                                      lists all the clusters.
                                    type: boolean
                                  selector:
                                    description: |-
                                      A label selector is a label query over a set of resources. The result of matchLabels and
                                      matchExpressions are ANDed. An empty label selector matches all objects. A null
                                      label selector matches no objects.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
                                              type: string
                                            operator:
                                              description: |-
                                                operator represents a key's relationship to a set of values.
                                                Valid operators are In, NotIn, Exists and DoesNotExist.
                                              type: string
                                            values:
                                              description: |-
                                                values is an array of string values. If the operator is In or NotIn,
                                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                the values array must be empty. This array is replaced during a strategic
                                                merge patch.
                                              items:
                                                type: string
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: |-
                                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                                        type: object
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              git:
                                description: GitGenerator gives a repository's folders,
                                  or the content of its files.
                                properties:
                                  directories:
                                    items:
                                      description: GitDirectoryGeneratorItem is a
                                        glob of folders.
                                      properties:
                                        exclude:
                                          type: boolean
                                        path:
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    type: array
                                  files:
                                    items:
                                      description: GitFileGeneratorItem is a glob
                                        of files.
                                      properties:
                                        exclude:
                                          type: boolean
                                        path:
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    type: array
                                  pathParamPrefix:
                                    type: string
                                  repoURL:
                                    type: string
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  revision:
                                    type: string
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                required:
                                - repoURL
                                - revision
                                type: object
                              list:
                                description: ListGenerator gives the parameters written
                                  in it.
                                properties:
                                  elements:
                                    items:
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  elementsYaml:
                                    type: string
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                              matrix:
                                description: Raw, because a CRD's schema cannot be
                                  recursive.
                                x-kubernetes-preserve-unknown-fields: true
                              merge:
                                x-kubernetes-preserve-unknown-fields: true
                              plugin:
                                description: PluginGenerator asks an HTTP service
                                  for parameters.
                                properties:
                                  configMapRef:
                                    description: PluginConfigMapRef names the ConfigMap
                                      with a plugin's address and token.
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  input:
                                    description: PluginInput is sent to a plugin.
                                    properties:
                                      parameters:
                                        additionalProperties:
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                    type: object
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                required:
                                - configMapRef
                                type: object
                              pullRequest:
                                description: PullRequestGenerator gives a repository's
                                  open pull requests.
                                properties:
                                  azuredevops:
                                    description: PullRequestGeneratorAzureDevOps names
                                      an Azure DevOps repository.
                                    properties:
                                      api:
                                        type: string
                                      labels:
                                        items:
                                          type: string
                                        type: array
                                      organization:
                                        type: string
                                      project:
                                        type: string
                                      repo:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - organization
                                    - project
                                    - repo
                                    type: object
                                  bitbucket:
                                    description: PullRequestGeneratorBitbucket names
                                      a Bitbucket Cloud repository.
                                    properties:
                                      api:
                                        type: string
                                      basicAuth:
                                        description: BasicAuthBitbucketServer is a
                                          user and a password.
                                        properties:
                                          passwordRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerTokenBitbucketCloud is
                                          a Bitbucket Cloud token.
                                        properties:
                                          tokenRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      owner:
                                        type: string
                                      repo:
                                        type: string
                                    required:
                                    - owner
                                    - repo
                                    type: object
                                  bitbucketServer:
                                    description: PullRequestGeneratorBitbucketServer
                                      names a Bitbucket Server repository.
                                    properties:
                                      api:
                                        type: string
                                      basicAuth:
                                        description: BasicAuthBitbucketServer is a
                                          user and a password.
                                        properties:
                                          passwordRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerTokenBitbucket is a Bitbucket
                                          Server token.
                                        properties:
                                          tokenRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      caRef:
                                        description: ConfigMapKeyRef names a key of
                                          a ConfigMap.
                                        properties:
                                          configMapName:
                                            type: string
                                          key:
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        type: boolean
                                      project:
                                        type: string
                                      repo:
                                        type: string
                                    required:
                                    - api
                                    - project
                                    - repo
                                    type: object
                                  continueOnRepoNotFoundError:
                                    type: boolean
                                  filters:
                                    description: A pull request must pass one of them.
                                    items:
                                      description: PullRequestGeneratorFilter passes
                                        a pull request that matches all its regular
                                        expressions.
                                      properties:
                                        branchMatch:
                                          type: string
                                        targetBranchMatch:
                                          type: string
                                        titleMatch:
                                          type: string
                                      type: object
                                    type: array
                                  gitea:
                                    description: PullRequestGeneratorGitea names a
                                      Gitea repository.
                                    properties:
                                      api:
                                        type: string
                                      insecure:
                                        type: boolean
                                      labels:
                                        items:
                                          type: string
                                        type: array
                                      owner:
                                        type: string
                                      repo:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - api
                                    - owner
                                    - repo
                                    type: object
                                  github:
                                    description: PullRequestGeneratorGithub names
                                      a GitHub repository.
                                    properties:
                                      api:
                                        type: string
                                      appSecretName:
                                        type: string
                                      labels:
                                        items:
                                          type: string
                                        type: array
                                      owner:
                                        type: string
                                      repo:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - owner
                                    - repo
                                    type: object
                                  gitlab:
                                    description: PullRequestGeneratorGitLab names
                                      a GitLab project.
                                    properties:
                                      api:
                                        type: string
                                      caRef:
                                        description: ConfigMapKeyRef names a key of
                                          a ConfigMap.
                                        properties:
                                          configMapName:
                                            type: string
                                          key:
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        type: boolean
                                      labels:
                                        items:
                                          type: string
                                        type: array
                                      project:
                                        type: string
                                      pullRequestState:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - project
                                    type: object
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              scmProvider:
                                description: SCMProviderGenerator gives the repositories
                                  of an organization on a Git host.
                                properties:
                                  awsCodeCommit:
                                    description: SCMProviderGeneratorAWSCodeCommit
                                      lists an AWS account's repositories.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      region:
                                        type: string
                                      role:
                                        type: string
                                      tagFilters:
                                        items:
                                          description: TagFilter matches an AWS tag.
                                          properties:
                                            key:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - key
                                          type: object
                                        type: array
                                    type: object
                                  azureDevOps:
                                    description: SCMProviderGeneratorAzureDevOps lists
                                      an Azure DevOps project.
                                    properties:
                                      accessTokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      organization:
                                        type: string
                                      teamProject:
                                        type: string
                                    required:
                                    - accessTokenRef
                                    - organization
                                    - teamProject
                                    type: object
                                  bitbucket:
                                    description: SCMProviderGeneratorBitbucket lists
                                      a Bitbucket Cloud workspace.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      appPasswordRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      owner:
                                        type: string
                                      user:
                                        type: string
                                    required:
                                    - appPasswordRef
                                    - owner
                                    - user
                                    type: object
                                  bitbucketServer:
                                    description: SCMProviderGeneratorBitbucketServer
                                      lists a Bitbucket Server project.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      basicAuth:
                                        description: BasicAuthBitbucketServer is a
                                          user and a password.
                                        properties:
                                          passwordRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                          username:
                                            type: string
                                        required:
                                        - passwordRef
                                        - username
                                        type: object
                                      bearerToken:
                                        description: BearerTokenBitbucket is a Bitbucket
                                          Server token.
                                        properties:
                                          tokenRef:
                                            description: SecretRef names a key of
                                              a Secret.
                                            properties:
                                              key:
                                                type: string
                                              secretName:
                                                type: string
                                            required:
                                            - key
                                            - secretName
                                            type: object
                                        required:
                                        - tokenRef
                                        type: object
                                      caRef:
                                        description: ConfigMapKeyRef names a key of
                                          a ConfigMap.
                                        properties:
                                          configMapName:
                                            type: string
                                          key:
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      insecure:
                                        type: boolean
                                      project:
                                        type: string
                                    required:
                                    - api
                                    - project
                                    type: object
                                  cloneProtocol:
                                    type: string
                                  filters:
                                    description: A repository must pass one of them.
                                    items:
                                      description: SCMProviderGeneratorFilter passes
                                        a repository that meets all its tests.
                                      properties:
                                        branchMatch:
                                          type: string
                                        labelMatch:
                                          type: string
                                        pathsDoNotExist:
                                          items:
                                            type: string
                                          type: array
                                        pathsExist:
                                          items:
                                            type: string
                                          type: array
                                        repositoryMatch:
                                          type: string
                                      type: object
                                    type: array
                                  gitea:
                                    description: SCMProviderGeneratorGitea lists a
                                      Gitea organization.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      excludeArchivedRepos:
                                        type: boolean
                                      insecure:
                                        type: boolean
                                      owner:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - api
                                    - owner
                                    type: object
                                  github:
                                    description: SCMProviderGeneratorGithub lists
                                      a GitHub organization.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      appSecretName:
                                        type: string
                                      excludeArchivedRepos:
                                        type: boolean
                                      organization:
                                        type: string
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                    required:
                                    - organization
                                    type: object
                                  gitlab:
                                    description: SCMProviderGeneratorGitlab lists
                                      a GitLab group.
                                    properties:
                                      allBranches:
                                        type: boolean
                                      api:
                                        type: string
                                      caRef:
                                        description: ConfigMapKeyRef names a key of
                                          a ConfigMap.
                                        properties:
                                          configMapName:
                                            type: string
                                          key:
                                            type: string
                                        required:
                                        - configMapName
                                        - key
                                        type: object
                                      group:
                                        type: string
                                      includeArchivedRepos:
                                        type: boolean
                                      includeSharedProjects:
                                        description: Unset means true.
                                        type: boolean
                                      includeSubgroups:
                                        type: boolean
                                      insecure:
                                        type: boolean
                                      tokenRef:
                                        description: SecretRef names a key of a Secret.
                                        properties:
                                          key:
                                            type: string
                                          secretName:
                                            type: string
                                        required:
                                        - key
                                        - secretName
                                        type: object
                                      topic:
                                        type: string
                                    required:
                                    - group
                                    type: object
                                  requeueAfterSeconds:
                                    format: int64
                                    type: integer
                                  template:
                                    description: Overrides the set's template, field
                                      by field.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  values:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              selector:
                                description: |-
                                  A label selector is a label query over a set of resources. The result of matchLabels and
                                  matchExpressions are ANDed. An empty label selector matches all objects. A null
                                  label selector matches no objects.
                                properties:
                                  matchExpressions:
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            operator represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists and DoesNotExist.
                                          type: string
                                        values:
                                          description: |-
                                            values is an array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. This array is replaced during a strategic
                                            merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: |-
                                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          type: array
                        mergeKeys:
                          items:
                            type: string
                          type: array
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - generators
                      - mergeKeys
                      type: object
                    plugin:
                      description: PluginGenerator asks an HTTP service for parameters.
                      properties:
                        configMapRef:
                          description: PluginConfigMapRef names the ConfigMap with
                            a plugin's address and token.
                          properties:
                            name:
                              type: string
                          required:
                          - name
                          type: object
                        input:
                          description: PluginInput is sent to a plugin.
                          properties:
                            parameters:
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                              type: object
                          type: object
                        requeueAfterSeconds:
                          format: int64
                          type: integer
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          type: object
                      required:
                      - configMapRef
                      type: object
                    pullRequest:
                      description: PullRequestGenerator gives a repository's open
                        pull requests.
                      properties:
                        azuredevops:
                          description: PullRequestGeneratorAzureDevOps names an Azure
                            DevOps repository.
                          properties:
                            api:
                              type: string
                            labels:
                              items:
                                type: string
                              type: array
                            organization:
                              type: string
                            project:
                              type: string
                            repo:
                              type: string
                            tokenRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - organization
                          - project
                          - repo
                          type: object
                        bitbucket:
                          description: PullRequestGeneratorBitbucket names a Bitbucket
                            Cloud repository.
                          properties:
                            api:
                              type: string
                            basicAuth:
                              description: BasicAuthBitbucketServer is a user and
                                a password.
                              properties:
                                passwordRef:
                                  description: SecretRef names a key of a Secret.
                                  properties:
                                    key:
                                      type: string
                                    secretName:
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                                username:
                                  type: string
                              required:
                              - passwordRef
                              - username
                              type: object
                            bearerToken:
                              description: BearerTokenBitbucketCloud is a Bitbucket
                                Cloud token.
                              properties:
                                tokenRef:
                                  description: SecretRef names a key of a Secret.
                                  properties:
                                    key:
                                      type: string
                                    secretName:
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                              required:
                              - tokenRef
                              type: object
                            owner:
                              type: string
                            repo:
                              type: string
                          required:
                          - owner
                          - repo
                          type: object
                        bitbucketServer:
                          description: PullRequestGeneratorBitbucketServer names a
                            Bitbucket Server repository.
                          properties:
                            api:
                              type: string
                            basicAuth:
                              description: BasicAuthBitbucketServer is a user and
                                a password.
                              properties:
                                passwordRef:
                                  description: SecretRef names a key of a Secret.
                                  properties:
                                    key:
                                      type: string
                                    secretName:
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                                username:
                                  type: string
                              required:
                              - passwordRef
                              - username
                              type: object
                            bearerToken:
                              description: BearerTokenBitbucket is a Bitbucket Server
                                token.
                              properties:
                                tokenRef:
                                  description: SecretRef names a key of a Secret.
                                  properties:
                                    key:
                                      type: string
                                    secretName:
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                              required:
                              - tokenRef
                              type: object
                            caRef:
                              description: ConfigMapKeyRef names a key of a ConfigMap.
                              properties:
                                configMapName:
                                  type: string
                                key:
                                  type: string
                              required:
                              - configMapName
                              - key
                              type: object
                            insecure:
                              type: boolean
                            project:
                              type: string
                            repo:
                              type: string
                          required:
                          - api
                          - project
                          - repo
                          type: object
                        continueOnRepoNotFoundError:
                          type: boolean
                        filters:
                          description: A pull request must pass one of them.
                          items:
                            description: PullRequestGeneratorFilter passes a pull
                              request that matches all its regular expressions.
                            properties:
                              branchMatch:
                                type: string
                              targetBranchMatch:
                                type: string
                              titleMatch:
                                type: string
                            type: object
                          type: array
                        gitea:
                          description: PullRequestGeneratorGitea names a Gitea repository.
                          properties:
                            api:
                              type: string
                            insecure:
                              type: boolean
                            labels:
                              items:
                                type: string
                              type: array
                            owner:
                              type: string
                            repo:
                              type: string
                            tokenRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - api
                          - owner
                          - repo
                          type: object
                        github:
                          description: PullRequestGeneratorGithub names a GitHub repository.
                          properties:
                            api:
                              type: string
                            appSecretName:
                              type: string
                            labels:
                              items:
                                type: string
                              type: array
                            owner:
                              type: string
                            repo:
                              type: string
                            tokenRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - owner
                          - repo
                          type: object
                        gitlab:
                          description: PullRequestGeneratorGitLab names a GitLab project.
                          properties:
                            api:
                              type: string
                            caRef:
                              description: ConfigMapKeyRef names a key of a ConfigMap.
                              properties:
                                configMapName:
                                  type: string
                                key:
                                  type: string
                              required:
                              - configMapName
                              - key
                              type: object
                            insecure:
                              type: boolean
                            labels:
                              items:
                                type: string
                              type: array
                            project:
                              type: string
                            pullRequestState:
                              type: string
                            tokenRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - project
                          type: object
                        requeueAfterSeconds:
                          format: int64
                          type: integer
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    scmProvider:
                      description: SCMProviderGenerator gives the repositories of
                        an organization on a Git host.
                      properties:
                        awsCodeCommit:
                          description: SCMProviderGeneratorAWSCodeCommit lists an
                            AWS account's repositories.
                          properties:
                            allBranches:
                              type: boolean
                            region:
                              type: string
                            role:
                              type: string
                            tagFilters:
                              items:
                                description: TagFilter matches an AWS tag.
                                properties:
                                  key:
                                    type: string
                                  value:
                                    type: string
                                required:
                                - key
                                type: object
                              type: array
                          type: object
                        azureDevOps:
                          description: SCMProviderGeneratorAzureDevOps lists an Azure
                            DevOps project.
                          properties:
                            accessTokenRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                            allBranches:
                              type: boolean
                            api:
                              type: string
                            organization:
                              type: string
                            teamProject:
                              type: string
                          required:
                          - accessTokenRef
                          - organization
                          - teamProject
                          type: object
                        bitbucket:
                          description: SCMProviderGeneratorBitbucket lists a Bitbucket
                            Cloud workspace.
                          properties:
                            allBranches:
                              type: boolean
                            appPasswordRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                            owner:
                              type: string
                            user:
                              type: string
                          required:
                          - appPasswordRef
                          - owner
                          - user
                          type: object
                        bitbucketServer:
                          description: SCMProviderGeneratorBitbucketServer lists a
                            Bitbucket Server project.
                          properties:
                            allBranches:
                              type: boolean
                            api:
                              type: string
                            basicAuth:
                              description: BasicAuthBitbucketServer is a user and
                                a password.
                              properties:
                                passwordRef:
                                  description: SecretRef names a key of a Secret.
                                  properties:
                                    key:
                                      type: string
                                    secretName:
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                                username:
                                  type: string
                              required:
                              - passwordRef
                              - username
                              type: object
                            bearerToken:
                              description: BearerTokenBitbucket is a Bitbucket Server
                                token.
                              properties:
                                tokenRef:
                                  description: SecretRef names a key of a Secret.
                                  properties:
                                    key:
                                      type: string
                                    secretName:
                                      type: string
                                  required:
                                  - key
                                  - secretName
                                  type: object
                              required:
                              - tokenRef
                              type: object
                            caRef:
                              description: ConfigMapKeyRef names a key of a ConfigMap.
                              properties:
                                configMapName:
                                  type: string
                                key:
                                  type: string
                              required:
                              - configMapName
                              - key
                              type: object
                            insecure:
                              type: boolean
                            project:
                              type: string
                          required:
                          - api
                          - project
                          type: object
                        cloneProtocol:
                          type: string
                        filters:
                          description: A repository must pass one of them.
                          items:
                            description: SCMProviderGeneratorFilter passes a repository
                              that meets all its tests.
                            properties:
                              branchMatch:
                                type: string
                              labelMatch:
                                type: string
                              pathsDoNotExist:
                                items:
                                  type: string
                                type: array
                              pathsExist:
                                items:
                                  type: string
                                type: array
                              repositoryMatch:
                                type: string
                            type: object
                          type: array
                        gitea:
                          description: SCMProviderGeneratorGitea lists a Gitea organization.
                          properties:
                            allBranches:
                              type: boolean
                            api:
                              type: string
                            excludeArchivedRepos:
                              type: boolean
                            insecure:
                              type: boolean
                            owner:
                              type: string
                            tokenRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - api
                          - owner
                          type: object
                        github:
                          description: SCMProviderGeneratorGithub lists a GitHub organization.
                          properties:
                            allBranches:
                              type: boolean
                            api:
                              type: string
                            appSecretName:
                              type: string
                            excludeArchivedRepos:
                              type: boolean
                            organization:
                              type: string
                            tokenRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                          required:
                          - organization
                          type: object
                        gitlab:
                          description: SCMProviderGeneratorGitlab lists a GitLab group.
                          properties:
                            allBranches:
                              type: boolean
                            api:
                              type: string
                            caRef:
                              description: ConfigMapKeyRef names a key of a ConfigMap.
                              properties:
                                configMapName:
                                  type: string
                                key:
                                  type: string
                              required:
                              - configMapName
                              - key
                              type: object
                            group:
                              type: string
                            includeArchivedRepos:
                              type: boolean
                            includeSharedProjects:
                              description: Unset means true.
                              type: boolean
                            includeSubgroups:
                              type: boolean
                            insecure:
                              type: boolean
                            tokenRef:
                              description: SecretRef names a key of a Secret.
                              properties:
                                key:
                                  type: string
                                secretName:
                                  type: string
                              required:
                              - key
                              - secretName
                              type: object
                            topic:
                              type: string
                          required:
                          - group
                          type: object
                        requeueAfterSeconds:
                          format: int64
                          type: integer
                        template:
                          description: Overrides the set's template, field by field.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        values:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                    selector:
                      description: Keeps the sets of parameters that match.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
                                type: string
                              operator:
                                description: |-
                                  operator represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: |-
                                  values is an array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. This array is replaced during a strategic
                                  merge patch.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: |-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                type: array
              goTemplate:
                description: Reads templates as Go templates, not as plain substitutions.
                type: boolean
              goTemplateOptions:
                items:
                  type: string
                type: array
              ignoreApplicationDifferences:
                items:
                  description: ApplicationSetResourceIgnoreDifferences names the fields
                    that a set leaves as it finds them.
                  properties:
                    jqPathExpressions:
                      items:
                        type: string
                      type: array
                    jsonPointers:
                      items:
                        type: string
                      type: array
                    name:
                      description: One Application. Empty means all.
                      type: string
                  type: object
                type: array
              preservedFields:
                description: ApplicationPreservedFields names the keys that a set
                  leaves as it finds them.
                properties:
                  annotations:
                    items:
                      type: string
                    type: array
                  labels:
                    items:
                      type: string
                    type: array
                type: object
              strategy:
                description: ApplicationSetStrategy orders the syncs of a set's Applications.
                properties:
                  deletionOrder:
                    description: '"AllAtOnce" or "Reverse".'
                    type: string
                  rollingSync:
                    description: ApplicationSetRolloutStrategy syncs in steps.
                    properties:
                      steps:
                        items:
                          description: ApplicationSetRolloutStep picks Applications
                            by their labels.
                          properties:
                            matchExpressions:
                              items:
                                description: ApplicationMatchExpression tests a label
                                  with In or NotIn.
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              type: array
                            maxUpdate:
                              anyOf:
                              - type: integer
                              - type: string
                              description: 'How many sync at once: a number or a percentage.'
                              x-kubernetes-int-or-string: true
                          type: object
                        type: array
                    type: object
                  type:
                    description: '"AllAtOnce" or "RollingSync".'
                    type: string
                type: object
              syncPolicy:
                description: ApplicationSetSyncPolicy limits what a set changes.
                properties:
                  applicationsSync:
                    description: ApplicationsSyncPolicy says what a set may do to
                      its Applications.
                    enum:
                    - create-only
                    - create-update
                    - create-delete
                    - sync
                    type: string
                  preserveResourcesOnDeletion:
                    description: Leaves an Application's objects in place when it
                      is deleted.
                    type: boolean
                type: object
              template:
                description: ApplicationSetTemplate is an Application with parameters
                  in its strings.
                properties:
                  metadata:
                    description: ApplicationSetTemplateMeta is the metadata that a
                      template can set.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      finalizers:
                        items:
                          type: string
                        type: array
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      name:
                        type: string
                      namespace:
                        type: string
                    type: object
                  spec:
                    description: ApplicationSpec says what to deploy, where, and when.
                    properties:
                      destination:
                        description: ApplicationDestination is a cluster, by server
                          or by name, and a namespace in it.
                        properties:
                          name:
                            type: string
                          namespace:
                            description: For the objects that name none.
                            type: string
                          server:
                            type: string
                        type: object
                      ignoreDifferences:
                        items:
                          description: ResourceIgnoreDifferences leaves fields of
                            the matching objects out of the comparison.
                          properties:
                            group:
                              type: string
                            jqPathExpressions:
                              items:
                                type: string
                              type: array
                            jsonPointers:
                              items:
                                type: string
                              type: array
                            kind:
                              type: string
                            managedFieldsManagers:
                              items:
                                type: string
                              type: array
                            name:
                              type: string
                            namespace:
                              type: string
                          required:
                          - kind
                          type: object
                        type: array
                      info:
                        items:
                          description: Info is a note for people to read.
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          required:
                          - name
                          - value
                          type: object
                        type: array
                      project:
                        description: The AppProject whose rules apply. Empty means
                          "default".
                        type: string
                      revisionHistoryLimit:
                        description: 'How many syncs the history keeps: 10 by default.'
                        format: int64
                        type: integer
                      source:
                        description: Ignored if sources is not empty.
                        properties:
                          chart:
                            description: A chart of the Helm repository at repoURL.
                            type: string
                          directory:
                            description: ApplicationSourceDirectory picks plain manifests
                              and Jsonnet files.
                            properties:
                              exclude:
                                type: string
                              include:
                                type: string
                              jsonnet:
                                description: ApplicationSourceJsonnet holds Jsonnet's
                                  inputs.
                                properties:
                                  extVars:
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  libs:
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    items:
                                      description: JsonnetVar is a string, or Jsonnet
                                        code.
                                      properties:
                                        code:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                type: object
                              recurse:
                                type: boolean
                            type: object
                          helm:
                            description: ApplicationSourceHelm holds a chart's values
                              and options.
                            properties:
                              apiVersions:
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                items:
                                  description: HelmFileParameter is one --set-file.
                                  properties:
                                    name:
                                      type: string
                                    path:
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                type: boolean
                              kubeVersion:
                                type: string
                              namespace:
                                type: string
                              parameters:
                                items:
                                  description: HelmParameter is one --set, or --set-string.
                                  properties:
                                    forceString:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                type: boolean
                              releaseName:
                                type: string
                              skipCrds:
                                type: boolean
                              skipSchemaValidation:
                                type: boolean
                              skipTests:
                                type: boolean
                              valueFiles:
                                items:
                                  type: string
                                type: array
                              values:
                                description: YAML. Ignored if valuesObject is set.
                                type: string
                              valuesObject:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                type: string
                            type: object
                          kustomize:
                            description: ApplicationSourceKustomize holds edits to
                              the top kustomization.
                            properties:
                              apiVersions:
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                type: object
                              commonAnnotationsEnvsubst:
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                type: object
                              components:
                                items:
                                  type: string
                                type: array
                              forceCommonAnnotations:
                                type: boolean
                              forceCommonLabels:
                                type: boolean
                              ignoreMissingComponents:
                                type: boolean
                              images:
                                items:
                                  type: string
                                type: array
                              kubeVersion:
                                type: string
                              labelIncludeTemplates:
                                type: boolean
                              labelWithoutSelector:
                                type: boolean
                              namePrefix:
                                type: string
                              nameSuffix:
                                type: string
                              namespace:
                                type: string
                              patches:
                                items:
                                  description: KustomizePatch is an entry of a kustomization's
                                    patches.
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      type: object
                                    patch:
                                      type: string
                                    path:
                                      type: string
                                    target:
                                      description: KustomizeSelector picks the objects
                                        to patch.
                                      properties:
                                        annotationSelector:
                                          type: string
                                        group:
                                          type: string
                                        kind:
                                          type: string
                                        labelSelector:
                                          type: string
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                        version:
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              replicas:
                                items:
                                  description: KustomizeReplica scales a workload.
                                  properties:
                                    count:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    name:
                                      type: string
                                  required:
                                  - count
                                  - name
                                  type: object
                                type: array
                              version:
                                type: string
                            type: object
                          name:
                            type: string
                          path:
                            type: string
                          plugin:
                            description: ApplicationSourcePlugin picks a plugin, and
                              holds its inputs.
                            properties:
                              env:
                                items:
                                  description: EnvEntry is a variable for a plugin.
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                type: array
                              name:
                                type: string
                              parameters:
                                items:
                                  description: ApplicationSourcePluginParameter is
                                    a string, a map or an array. Empty is not unset.
                                  properties:
                                    array:
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    name:
                                      type: string
                                    string:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ref:
                            description: Lends this source's files to the others,
                              as $ref/path.
                            type: string
                          repoURL:
                            type: string
                          tagPrefix:
                            description: Precedes the version in the tags that a range
                              matches.
                            type: string
                          targetRevision:
                            description: A branch, tag, commit, digest, version or
                              range. Empty means HEAD.
                            type: string
                        required:
                        - repoURL
                        type: object
                      sourceHydrator:
                        description: SourceHydrator commits rendered manifests to
                          a branch, and syncs from there.
                        properties:
                          drySource:
                            description: DrySource is what the hydrator renders.
                            properties:
                              directory:
                                description: ApplicationSourceDirectory picks plain
                                  manifests and Jsonnet files.
                                properties:
                                  exclude:
                                    type: string
                                  include:
                                    type: string
                                  jsonnet:
                                    description: ApplicationSourceJsonnet holds Jsonnet's
                                      inputs.
                                    properties:
                                      extVars:
                                        items:
                                          description: JsonnetVar is a string, or
                                            Jsonnet code.
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                      libs:
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        items:
                                          description: JsonnetVar is a string, or
                                            Jsonnet code.
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    type: boolean
                                type: object
                              helm:
                                description: ApplicationSourceHelm holds a chart's
                                  values and options.
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    items:
                                      description: HelmFileParameter is one --set-file.
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    type: boolean
                                  kubeVersion:
                                    type: string
                                  namespace:
                                    type: string
                                  parameters:
                                    items:
                                      description: HelmParameter is one --set, or
                                        --set-string.
                                      properties:
                                        forceString:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    type: boolean
                                  releaseName:
                                    type: string
                                  skipCrds:
                                    type: boolean
                                  skipSchemaValidation:
                                    type: boolean
                                  skipTests:
                                    type: boolean
                                  valueFiles:
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    description: YAML. Ignored if valuesObject is
                                      set.
                                    type: string
                                  valuesObject:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    type: string
                                type: object
                              kustomize:
                                description: ApplicationSourceKustomize holds edits
                                  to the top kustomization.
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    type: boolean
                                  forceCommonLabels:
                                    type: boolean
                                  ignoreMissingComponents:
                                    type: boolean
                                  images:
                                    items:
                                      type: string
                                    type: array
                                  kubeVersion:
                                    type: string
                                  labelIncludeTemplates:
                                    type: boolean
                                  labelWithoutSelector:
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    items:
                                      description: KustomizePatch is an entry of a
                                        kustomization's patches.
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          description: KustomizeSelector picks the
                                            objects to patch.
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    items:
                                      description: KustomizeReplica scales a workload.
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      required:
                                      - count
                                      - name
                                      type: object
                                    type: array
                                  version:
                                    type: string
                                type: object
                              path:
                                type: string
                              plugin:
                                description: ApplicationSourcePlugin picks a plugin,
                                  and holds its inputs.
                                properties:
                                  env:
                                    items:
                                      description: EnvEntry is a variable for a plugin.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    items:
                                      description: ApplicationSourcePluginParameter
                                        is a string, a map or an array. Empty is not
                                        unset.
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              repoURL:
                                type: string
                              targetRevision:
                                type: string
                            required:
                            - path
                            - repoURL
                            - targetRevision
                            type: object
                          hydrateTo:
                            description: HydrateTo is a staging branch for rendered
                              manifests.
                            properties:
                              targetBranch:
                                type: string
                            required:
                            - targetBranch
                            type: object
                          syncSource:
                            description: SyncSource is where rendered manifests are
                              synced from.
                            properties:
                              path:
                                type: string
                              repoURL:
                                type: string
                              targetBranch:
                                type: string
                            required:
                            - path
                            - targetBranch
                            type: object
                        required:
                        - drySource
                        - syncSource
                        type: object
                      sources:
                        description: Where two sources give the same object, the last
                          wins.
                        items:
                          description: ApplicationSource is a folder in Git, a Helm
                            chart or an OCI artifact.
                          properties:
                            chart:
                              description: A chart of the Helm repository at repoURL.
                              type: string
                            directory:
                              description: ApplicationSourceDirectory picks plain
                                manifests and Jsonnet files.
                              properties:
                                exclude:
                                  type: string
                                include:
                                  type: string
                                jsonnet:
                                  description: ApplicationSourceJsonnet holds Jsonnet's
                                    inputs.
                                  properties:
                                    extVars:
                                      items:
                                        description: JsonnetVar is a string, or Jsonnet
                                          code.
                                        properties:
                                          code:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    libs:
                                      items:
                                        type: string
                                      type: array
                                    tlas:
                                      items:
                                        description: JsonnetVar is a string, or Jsonnet
                                          code.
                                        properties:
                                          code:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                  type: object
                                recurse:
                                  type: boolean
                              type: object
                            helm:
                              description: ApplicationSourceHelm holds a chart's values
                                and options.
                              properties:
                                apiVersions:
                                  items:
                                    type: string
                                  type: array
                                fileParameters:
                                  items:
                                    description: HelmFileParameter is one --set-file.
                                    properties:
                                      name:
                                        type: string
                                      path:
                                        type: string
                                    type: object
                                  type: array
                                ignoreMissingValueFiles:
                                  type: boolean
                                kubeVersion:
                                  type: string
                                namespace:
                                  type: string
                                parameters:
                                  items:
                                    description: HelmParameter is one --set, or --set-string.
                                    properties:
                                      forceString:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                passCredentials:
                                  type: boolean
                                releaseName:
                                  type: string
                                skipCrds:
                                  type: boolean
                                skipSchemaValidation:
                                  type: boolean
                                skipTests:
                                  type: boolean
                                valueFiles:
                                  items:
                                    type: string
                                  type: array
                                values:
                                  description: YAML. Ignored if valuesObject is set.
                                  type: string
                                valuesObject:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                version:
                                  type: string
                              type: object
                            kustomize:
                              description: ApplicationSourceKustomize holds edits
                                to the top kustomization.
                              properties:
                                apiVersions:
                                  items:
                                    type: string
                                  type: array
                                commonAnnotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                commonAnnotationsEnvsubst:
                                  type: boolean
                                commonLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                components:
                                  items:
                                    type: string
                                  type: array
                                forceCommonAnnotations:
                                  type: boolean
                                forceCommonLabels:
                                  type: boolean
                                ignoreMissingComponents:
                                  type: boolean
                                images:
                                  items:
                                    type: string
                                  type: array
                                kubeVersion:
                                  type: string
                                labelIncludeTemplates:
                                  type: boolean
                                labelWithoutSelector:
                                  type: boolean
                                namePrefix:
                                  type: string
                                nameSuffix:
                                  type: string
                                namespace:
                                  type: string
                                patches:
                                  items:
                                    description: KustomizePatch is an entry of a kustomization's
                                      patches.
                                    properties:
                                      options:
                                        additionalProperties:
                                          type: boolean
                                        type: object
                                      patch:
                                        type: string
                                      path:
                                        type: string
                                      target:
                                        description: KustomizeSelector picks the objects
                                          to patch.
                                        properties:
                                          annotationSelector:
                                            type: string
                                          group:
                                            type: string
                                          kind:
                                            type: string
                                          labelSelector:
                                            type: string
                                          name:
                                            type: string
                                          namespace:
                                            type: string
                                          version:
                                            type: string
                                        type: object
                                    type: object
                                  type: array
                                replicas:
                                  items:
                                    description: KustomizeReplica scales a workload.
                                    properties:
                                      count:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        x-kubernetes-int-or-string: true
                                      name:
                                        type: string
                                    required:
                                    - count
                                    - name
                                    type: object
                                  type: array
                                version:
                                  type: string
                              type: object
                            name:
                              type: string
                            path:
                              type: string
                            plugin:
                              description: ApplicationSourcePlugin picks a plugin,
                                and holds its inputs.
                              properties:
                                env:
                                  items:
                                    description: EnvEntry is a variable for a plugin.
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  type: array
                                name:
                                  type: string
                                parameters:
                                  items:
                                    description: ApplicationSourcePluginParameter
                                      is a string, a map or an array. Empty is not
                                      unset.
                                    properties:
                                      array:
                                        items:
                                          type: string
                                        type: array
                                      map:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      name:
                                        type: string
                                      string:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            ref:
                              description: Lends this source's files to the others,
                                as $ref/path.
                              type: string
                            repoURL:
                              type: string
                            tagPrefix:
                              description: Precedes the version in the tags that a
                                range matches.
                              type: string
                            targetRevision:
                              description: A branch, tag, commit, digest, version
                                or range. Empty means HEAD.
                              type: string
                          required:
                          - repoURL
                          type: object
                        type: array
                      syncPolicy:
                        description: SyncPolicy says when and how to sync.
                        properties:
                          automated:
                            description: SyncPolicyAutomated turns automatic syncs
                              on, even when it is empty.
                            properties:
                              allowEmpty:
                                description: Prunes even if the sources give no object
                                  at all.
                                type: boolean
                              enabled:
                                description: False turns automatic syncs off. Unset
                                  means true.
                                type: boolean
                              prune:
                                description: Deletes the objects that left the sources.
                                type: boolean
                              selfHeal:
                                description: Undoes changes made in the cluster.
                                type: boolean
                            type: object
                          managedNamespaceMetadata:
                            description: ManagedNamespaceMetadata is kept on the namespace
                              that CreateNamespace makes.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                            type: object
                          retry:
                            description: RetryStrategy says how a failed sync is tried
                              again.
                            properties:
                              backoff:
                                description: Backoff spaces retries. A duration without
                                  a unit is in seconds.
                                properties:
                                  duration:
                                    type: string
                                  factor:
                                    format: int64
                                    type: integer
                                  maxDuration:
                                    type: string
                                type: object
                              limit:
                                description: The number of retries. Negative means
                                  no end.
                                format: int64
                                type: integer
                              refresh:
                                description: Retries with the newest revision.
                                type: boolean
                            type: object
                          syncOptions:
                            description: Each is "Name=value", such as "CreateNamespace=true".
                            items:
                              type: string
                            type: array
                        type: object
                    required:
                    - destination
                    - project
                    type: object
                required:
                - metadata
                - spec
                type: object
              templatePatch:
                description: A template of YAML that is merged into each Application.
                type: string
            required:
            - generators
            - template
            type: object
          status:
            description: ApplicationSetStatus is what the controller last saw and
              did.
            properties:
              applicationStatus:
                items:
                  description: ApplicationSetApplicationStatus is one Application's
                    place in a rolling sync.
                  properties:
                    application:
                      type: string
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    status:
                      type: string
                    step:
                      type: string
                    targetRevisions:
                      items:
                        type: string
                      type: array
                  required:
                  - application
                  - message
                  - status
                  - step
                  - targetRevisions
                  type: object
                type: array
              conditions:
                items:
                  description: ApplicationSetCondition is one aspect of a set's state.
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              health:
                description: HealthStatus is one object's health.
                properties:
                  lastTransitionTime:
                    format: date-time
                    type: string
                  message:
                    type: string
                  status:
                    description: HealthStatusCode says whether an object does its
                      job.
                    type: string
                type: object
              resources:
                items:
                  description: ResourceStatus is the state of one managed object.
                  properties:
                    group:
                      type: string
                    health:
                      description: HealthStatus is one object's health.
                      properties:
                        lastTransitionTime:
                          format: date-time
                          type: string
                        message:
                          type: string
                        status:
                          description: HealthStatusCode says whether an object does
                            its job.
                          type: string
                      type: object
                    hook:
                      type: boolean
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    requiresDeletionConfirmation:
                      type: boolean
                    requiresPruning:
                      type: boolean
                    status:
                      description: SyncStatusCode says whether the cluster equals
                        the sources.
                      type: string
                    syncWave:
                      format: int64
                      type: integer
                    version:
                      type: string
                  type: object
                type: array
              resourcesCount:
                description: Counts all the Applications, even if resources is cut
                  short.
                format: int64
                type: integer
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: appprojects.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: AppProject
    listKind: AppProjectList
    plural: appprojects
    shortNames:
    - appproj
    - appprojs
    singular: appproject
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: AppProject bounds what its Applications may read and write, and
          who may use them.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: AppProjectSpec holds a project's rules.
            properties:
              clusterResourceBlacklist:
                items:
                  description: ClusterResourceRestrictionItem matches cluster-scoped
                    objects by globs.
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
              clusterResourceWhitelist:
                description: Unset allows no cluster-scoped kind.
                items:
                  description: ClusterResourceRestrictionItem matches cluster-scoped
                    objects by globs.
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
              description:
                maxLength: 255
                type: string
              destinationServiceAccounts:
                items:
                  description: ApplicationDestinationServiceAccount names the account
                    that syncs to a destination act as.
                  properties:
                    defaultServiceAccount:
                      type: string
                    namespace:
                      type: string
                    server:
                      type: string
                  required:
                  - defaultServiceAccount
                  - server
                  type: object
                type: array
              destinations:
                description: Globs of clusters and namespaces. A leading "!" denies.
                items:
                  description: ApplicationDestination is a cluster, by server or by
                    name, and a namespace in it.
                  properties:
                    name:
                      type: string
                    namespace:
                      description: For the objects that name none.
                      type: string
                    server:
                      type: string
                  type: object
                type: array
              namespaceResourceBlacklist:
                items:
                  description: |-
                    GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                    concepts during lookup stages without having partially valid types
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
              namespaceResourceWhitelist:
                description: Unset allows every namespaced kind, and an empty list
                  none.
                items:
                  description: |-
                    GroupKind specifies a Group and a Kind, but does not force a version.  This is useful for identifying
                    concepts during lookup stages without having partially valid types
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
              orphanedResources:
                description: OrphanedResourcesMonitorSettings turns on the search
                  for objects that no Application manages.
                properties:
                  ignore:
                    items:
                      description: OrphanedResourceKey matches objects by globs.
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                      type: object
                    type: array
                  warn:
                    type: boolean
                type: object
              permitOnlyProjectScopedClusters:
                type: boolean
              roles:
                items:
                  description: ProjectRole grants permissions within the project to
                    groups and tokens.
                  properties:
                    description:
                      type: string
                    groups:
                      items:
                        type: string
                      type: array
                    jwtTokens:
                      items:
                        description: JWTToken records a token that was issued. Times
                          are seconds since 1970.
                        properties:
                          exp:
                            format: int64
                            type: integer
                          iat:
                            format: int64
                            type: integer
                          id:
                            type: string
                        required:
                        - iat
                        type: object
                      type: array
                    name:
                      type: string
                    policies:
                      items:
                        type: string
                      type: array
                  required:
                  - name
                  type: object
                type: array
              signatureKeys:
                description: 'The older form of sourceIntegrity: the head of every
                  Git source is signed by one of these.'
                items:
                  description: SignatureKey names a GPG key.
                  properties:
                    keyID:
                      type: string
                  required:
                  - keyID
                  type: object
                type: array
              sourceIntegrity:
                description: SourceIntegrity says how sources must be signed.
                properties:
                  git:
                    description: SourceIntegrityGit holds the policies for Git sources.
                    properties:
                      policies:
                        items:
                          description: SourceIntegrityGitPolicy demands signatures
                            of some repositories.
                          properties:
                            gpg:
                              description: SourceIntegrityGitPolicyGPG says which
                                commits must be signed, and by whom.
                              properties:
                                keys:
                                  items:
                                    type: string
                                  type: array
                                mode:
                                  description: '"none", "head" or "strict".'
                                  type: string
                              required:
                              - keys
                              - mode
                              type: object
                            repos:
                              items:
                                description: SourceIntegrityGitPolicyRepo matches
                                  repositories.
                                properties:
                                  url:
                                    description: A glob. A leading "!" excludes.
                                    type: string
                                required:
                                - url
                                type: object
                              type: array
                          required:
                          - gpg
                          - repos
                          type: object
                        type: array
                    required:
                    - policies
                    type: object
                required:
                - git
                type: object
              sourceNamespaces:
                description: Where the project's Applications may live, besides the
                  control namespace.
                items:
                  type: string
                type: array
              sourceRepos:
                description: Globs of repository URLs. A leading "!" denies.
                items:
                  type: string
                type: array
              syncWindows:
                items:
                  description: SyncWindow allows or denies syncs for a recurring time.
                  properties:
                    andOperator:
                      description: Applications, namespaces and clusters must all
                        match, not just one.
                      type: boolean
                    applications:
                      items:
                        type: string
                      type: array
                    clusters:
                      items:
                        type: string
                      type: array
                    description:
                      type: string
                    duration:
                      type: string
                    kind:
                      description: '"allow" or "deny".'
                      type: string
                    manualSync:
                      description: Lets manual syncs through.
                      type: boolean
                    namespaces:
                      items:
                        type: string
                      type: array
                    schedule:
                      description: When the window opens, in cron's syntax.
                      type: string
                    syncOverrun:
                      description: Lets a sync that began in time finish.
                      type: boolean
                    timeZone:
                      type: string
                  type: object
                type: array
            type: object
          status:
            description: AppProjectStatus records the tokens that were issued.
            properties:
              jwtTokensByRole:
                additionalProperties:
                  description: JWTTokens are one role's tokens.
                  properties:
                    items:
                      items:
                        description: JWTToken records a token that was issued. Times
                          are seconds since 1970.
                        properties:
                          exp:
                            format: int64
                            type: integer
                          iat:
                            format: int64
                            type: integer
                          id:
                            type: string
                        required:
                        - iat
                        type: object
                      type: array
                  type: object
                type: object
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server
  namespace: argocd
spec:
  ingress:
  - ports:
    - port: 8080
  - from:
    - namespaceSelector: {}
    ports:
    - port: 8083
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kedge-api-server
      app.kubernetes.io/part-of: kedge
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/name: kedge-appset-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-appset-controller
  namespace: argocd
spec:
  ingress:
  - from:
    - namespaceSelector: {}
    ports:
    - port: 8087
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kedge-appset-controller
      app.kubernetes.io/part-of: kedge
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-application-controller
  namespace: argocd
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-api-server
          app.kubernetes.io/part-of: kedge
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-application-controller
          app.kubernetes.io/part-of: kedge
    ports:
    - port: 8086
  - from:
    - namespaceSelector: {}
    ports:
    - port: 8082
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kedge-application-controller
      app.kubernetes.io/part-of: kedge
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/name: kedge-dex
    app.kubernetes.io/part-of: kedge
  name: kedge-dex
  namespace: argocd
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-api-server
          app.kubernetes.io/part-of: kedge
    ports:
    - port: 5556
  - from:
    - namespaceSelector: {}
    ports:
    - port: 5558
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kedge-dex
      app.kubernetes.io/part-of: kedge
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/name: kedge-notifications
    app.kubernetes.io/part-of: kedge
  name: kedge-notifications
  namespace: argocd
spec:
  ingress:
  - from:
    - namespaceSelector: {}
    ports:
    - port: 9001
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kedge-notifications
      app.kubernetes.io/part-of: kedge
  policyTypes:
  - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/name: kedge-redis
    app.kubernetes.io/part-of: kedge
  name: kedge-redis
  namespace: argocd
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-api-server
          app.kubernetes.io/part-of: kedge
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-appset-controller
          app.kubernetes.io/part-of: kedge
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-application-controller
          app.kubernetes.io/part-of: kedge
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-repo-server
          app.kubernetes.io/part-of: kedge
    ports:
    - port: 6379
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kedge-redis
      app.kubernetes.io/part-of: kedge
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/name: kedge-repo-server
    app.kubernetes.io/part-of: kedge
  name: kedge-repo-server
  namespace: argocd
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-api-server
          app.kubernetes.io/part-of: kedge
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-appset-controller
          app.kubernetes.io/part-of: kedge
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-application-controller
          app.kubernetes.io/part-of: kedge
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: kedge-notifications
          app.kubernetes.io/part-of: kedge
    ports:
    - port: 8081
  - from:
    - namespaceSelector: {}
    ports:
    - port: 8084
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kedge-repo-server
      app.kubernetes.io/part-of: kedge
  policyTypes:
  - Ingress
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server
  namespace: argocd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: kedge-appset-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-appset-controller
  namespace: argocd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-application-controller
  namespace: argocd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: kedge-dex
    app.kubernetes.io/part-of: kedge
  name: kedge-dex
  namespace: argocd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: kedge-notifications
    app.kubernetes.io/part-of: kedge
  name: kedge-notifications
  namespace: argocd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: kedge-redis
    app.kubernetes.io/part-of: kedge
  name: kedge-redis
  namespace: argocd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: kedge-repo-server
    app.kubernetes.io/part-of: kedge
  name: kedge-repo-server
  namespace: argocd
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-secret
    app.kubernetes.io/part-of: argocd
  name: argocd-secret
  namespace: argocd
type: Opaque
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-notifications-secret
    app.kubernetes.io/part-of: argocd
  name: argocd-notifications-secret
  namespace: argocd
type: Opaque
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-cm
    app.kubernetes.io/part-of: argocd
  name: argocd-cm
  namespace: argocd
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-gpg-keys-cm
    app.kubernetes.io/part-of: argocd
  name: argocd-gpg-keys-cm
  namespace: argocd
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-ssh-known-hosts-cm
    app.kubernetes.io/part-of: argocd
  name: argocd-ssh-known-hosts-cm
  namespace: argocd
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-notifications-cm
    app.kubernetes.io/part-of: argocd
  name: argocd-notifications-cm
  namespace: argocd
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-cmd-params-cm
    app.kubernetes.io/part-of: argocd
  name: argocd-cmd-params-cm
  namespace: argocd
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-rbac-cm
    app.kubernetes.io/part-of: argocd
  name: argocd-rbac-cm
  namespace: argocd
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
    helm.sh/resource-policy: keep
  labels:
    app.kubernetes.io/name: argocd-tls-certs-cm
    app.kubernetes.io/part-of: argocd
  name: argocd-tls-certs-cm
  namespace: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server-argocd
rules:
- apiGroups:
  - '*'
  resources:
  - '*'
  verbs:
  - get
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-application-controller-argocd
rules:
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - applications.argoproj.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - '*'
  resources:
  - '*'
  verbs:
  - '*'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server-argocd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kedge-api-server-argocd
subjects:
- kind: ServiceAccount
  name: kedge-api-server
  namespace: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-application-controller-argocd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kedge-application-controller-argocd
subjects:
- kind: ServiceAccount
  name: kedge-application-controller
  namespace: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server
  namespace: argocd
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  - statefulsets
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
  - create
- apiGroups:
  - ""
  resourceNames:
  - argocd-cm
  - argocd-ssh-known-hosts-cm
  - argocd-tls-certs-cm
  - argocd-gpg-keys-cm
  - kedge-rbac-last-good
  resources:
  - configmaps
  verbs:
  - update
- apiGroups:
  - argoproj.io
  resources:
  - appprojects
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - argoproj.io
  resources:
  - applications
  - applicationsets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: kedge-appset-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-appset-controller
  namespace: argocd
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  - statefulsets
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - configmaps
  - secrets
  verbs:
  - list
  - watch
- apiGroups:
  - argoproj.io
  resources:
  - appprojects
  verbs:
  - list
  - watch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - kedge-appset-controller
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - argoproj.io
  resources:
  - applications
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - argoproj.io
  resources:
  - applicationsets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - argoproj.io
  resources:
  - applicationsets/status
  verbs:
  - patch
- apiGroups:
  - argoproj.io
  resources:
  - applicationsets/finalizers
  verbs:
  - update
- apiGroups:
  - ""
  resources:
  - configmaps
  - secrets
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-application-controller
  namespace: argocd
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  - statefulsets
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - configmaps
  - secrets
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - patch
- apiGroups:
  - ""
  resourceNames:
  - kedge-internal
  - kedge-redis
  resources:
  - secrets
  verbs:
  - get
  - update
- apiGroups:
  - argoproj.io
  resources:
  - appprojects
  verbs:
  - get
  - list
  - watch
  - create
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - argoproj.io
  resources:
  - applications
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - argoproj.io
  resources:
  - applicationsets
  verbs:
  - get
  - patch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: kedge-dex
    app.kubernetes.io/part-of: kedge
  name: kedge-dex
  namespace: argocd
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - secrets
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: kedge-notifications
    app.kubernetes.io/part-of: kedge
  name: kedge-notifications
  namespace: argocd
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  - statefulsets
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - configmaps
  - secrets
  verbs:
  - list
  - watch
- apiGroups:
  - argoproj.io
  resources:
  - appprojects
  verbs:
  - list
  - watch
- apiGroups:
  - argoproj.io
  resources:
  - applicationsets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - kedge-notifications
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - argoproj.io
  resources:
  - applications
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server
  namespace: argocd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kedge-api-server
subjects:
- kind: ServiceAccount
  name: kedge-api-server
  namespace: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: kedge-appset-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-appset-controller
  namespace: argocd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kedge-appset-controller
subjects:
- kind: ServiceAccount
  name: kedge-appset-controller
  namespace: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-application-controller
  namespace: argocd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kedge-application-controller
subjects:
- kind: ServiceAccount
  name: kedge-application-controller
  namespace: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: kedge-dex
    app.kubernetes.io/part-of: kedge
  name: kedge-dex
  namespace: argocd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kedge-dex
subjects:
- kind: ServiceAccount
  name: kedge-dex
  namespace: argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: kedge-notifications
    app.kubernetes.io/part-of: kedge
  name: kedge-notifications
  namespace: argocd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kedge-notifications
subjects:
- kind: ServiceAccount
  name: kedge-notifications
  namespace: argocd
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server
  namespace: argocd
spec:
  ports:
  - name: http
    port: 80
    targetPort: api
  - name: https
    port: 443
    targetPort: api
  selector:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server-metrics
  namespace: argocd
spec:
  ports:
  - name: metrics
    port: 8083
    targetPort: metrics
  selector:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: kedge-appset-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-appset-controller
  namespace: argocd
spec:
  ports:
  - name: metrics
    port: 8087
    targetPort: metrics
  selector:
    app.kubernetes.io/name: kedge-appset-controller
    app.kubernetes.io/part-of: kedge
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-application-controller
  namespace: argocd
spec:
  ports:
  - name: grpc
    port: 8086
    targetPort: grpc
  - name: metrics
    port: 8082
    targetPort: metrics
  selector:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: kedge-dex
    app.kubernetes.io/part-of: kedge
  name: kedge-dex
  namespace: argocd
spec:
  ports:
  - name: metrics
    port: 5558
    targetPort: metrics
  - name: web
    port: 5556
    targetPort: web
  selector:
    app.kubernetes.io/name: kedge-dex
    app.kubernetes.io/part-of: kedge
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: kedge-notifications
    app.kubernetes.io/part-of: kedge
  name: kedge-notifications
  namespace: argocd
spec:
  ports:
  - name: metrics
    port: 9001
    targetPort: metrics
  selector:
    app.kubernetes.io/name: kedge-notifications
    app.kubernetes.io/part-of: kedge
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: kedge-redis
    app.kubernetes.io/part-of: kedge
  name: kedge-redis
  namespace: argocd
spec:
  ports:
  - name: redis
    port: 6379
    targetPort: redis
  selector:
    app.kubernetes.io/name: kedge-redis
    app.kubernetes.io/part-of: kedge
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: kedge-repo-server
    app.kubernetes.io/part-of: kedge
  name: kedge-repo-server
  namespace: argocd
spec:
  clusterIP: None
  ports:
  - name: grpc
    port: 8081
    targetPort: grpc
  - name: metrics
    port: 8084
    targetPort: metrics
  selector:
    app.kubernetes.io/name: kedge-repo-server
    app.kubernetes.io/part-of: kedge
  type: ClusterIP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: kedge-api-server
    app.kubernetes.io/part-of: kedge
  name: kedge-api-server
  namespace: argocd
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kedge-api-server
      app.kubernetes.io/part-of: kedge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kedge-api-server
        app.kubernetes.io/part-of: kedge
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - --listen=:8080
        - --metrics-listen=:8083
        - --params-dir=/var/run/kedge/params
        - --internal-dir=/var/run/kedge/internal
        - --namespace=argocd
        - --repo-server=kedge-repo-server:8081
        - --redis=kedge-redis:6379
        - --dex-server=kedge-dex:5556
        command:
        - kedge-api-server
        env:
        - name: REDIS_PASSWORD
          valueFrom:
            secretKeyRef:
              key: auth
              name: kedge-redis
        image: kedge:0.1.0
        imagePullPolicy: IfNotPresent
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        livenessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 20
          timeoutSeconds: 10
        name: api-server
        ports:
        - containerPort: 8080
          name: api
        - containerPort: 8083
          name: metrics
        readinessProbe:
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 50m
            memory: 128Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 150
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 2
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /var/run/kedge/params
          name: params
        - mountPath: /var/run/kedge/internal
          name: internal
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 999
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kedge-api-server
      volumes:
      - emptyDir: {}
        name: tmp
      - configMap:
          name: argocd-cmd-params-cm
          optional: true
        name: params
      - name: internal
        secret:
          items:
          - key: ca.crt
            path: ca.crt
          - key: tls.crt
            path: tls.crt
          - key: tls.key
            path: tls.key
          - key: cache.key
            path: cache.key
          secretName: kedge-internal
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: kedge-appset-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-appset-controller
  namespace: argocd
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kedge-appset-controller
      app.kubernetes.io/part-of: kedge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kedge-appset-controller
        app.kubernetes.io/part-of: kedge
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - --metrics-listen=:8087
        - --params-dir=/var/run/kedge/params
        - --internal-dir=/var/run/kedge/internal
        - --namespace=argocd
        - --repo-server=kedge-repo-server:8081
        - --redis=kedge-redis:6379
        - --enable-leader-election
        command:
        - kedge-appset-controller
        env:
        - name: REDIS_PASSWORD
          valueFrom:
            secretKeyRef:
              key: auth
              name: kedge-redis
        image: kedge:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 20
          timeoutSeconds: 10
        name: appset-controller
        ports:
        - containerPort: 8087
          name: metrics
        readinessProbe:
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 50m
            memory: 128Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 150
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 2
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /var/run/kedge/params
          name: params
        - mountPath: /var/run/kedge/internal
          name: internal
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 999
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kedge-appset-controller
      volumes:
      - emptyDir: {}
        name: tmp
      - configMap:
          name: argocd-cmd-params-cm
          optional: true
        name: params
      - name: internal
        secret:
          items:
          - key: ca.crt
            path: ca.crt
          - key: tls.crt
            path: tls.crt
          - key: tls.key
            path: tls.key
          - key: cache.key
            path: cache.key
          secretName: kedge-internal
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: kedge-application-controller
    app.kubernetes.io/part-of: kedge
  name: kedge-application-controller
  namespace: argocd
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kedge-application-controller
      app.kubernetes.io/part-of: kedge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kedge-application-controller
        app.kubernetes.io/part-of: kedge
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - --listen=:8086
        - --metrics-listen=:8082
        - --params-dir=/var/run/kedge/params
        - --namespace=argocd
        - --repo-server=kedge-repo-server:8081
        - --redis=kedge-redis:6379
        command:
        - kedge-application-controller
        env:
        - name: REDIS_PASSWORD
          valueFrom:
            secretKeyRef:
              key: auth
              name: kedge-redis
        image: kedge:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 20
          timeoutSeconds: 10
        name: application-controller
        ports:
        - containerPort: 8086
          name: grpc
        - containerPort: 8082
          name: metrics
        readinessProbe:
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 4Gi
          requests:
            cpu: 100m
            memory: 256Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 150
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 2
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /var/run/kedge/params
          name: params
      enableServiceLinks: false
      initContainers:
      - args:
        - redis-password
        - --namespace=argocd
        command:
        - kedge-application-controller
        image: kedge:0.1.0
        imagePullPolicy: IfNotPresent
        name: redis-password
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 999
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kedge-application-controller
      volumes:
      - emptyDir: {}
        name: tmp
      - configMap:
          name: argocd-cmd-params-cm
          optional: true
        name: params
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: kedge-dex
    app.kubernetes.io/part-of: kedge
  name: kedge-dex
  namespace: argocd
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kedge-dex
      app.kubernetes.io/part-of: kedge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kedge-dex
        app.kubernetes.io/part-of: kedge
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - dex
        - --probe-listen=:5559
        - --listen=:5556
        - --metrics-listen=:5558
        - --params-dir=/var/run/kedge/params
        - --internal-dir=/var/run/kedge/internal
        - --namespace=argocd
        command:
        - kedge-api-server
        image: kedge:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          httpGet:
            path: /healthz
            port: probes
          periodSeconds: 20
          timeoutSeconds: 10
        name: dex
        ports:
        - containerPort: 5558
          name: metrics
        - containerPort: 5559
          name: probes
        - containerPort: 5556
          name: web
        readinessProbe:
          httpGet:
            path: /readyz
            port: probes
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 150
          httpGet:
            path: /healthz
            port: probes
          periodSeconds: 2
          timeoutSeconds: 2
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /var/run/kedge/params
          name: params
        - mountPath: /var/run/kedge/internal
          name: internal
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 999
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kedge-dex
      volumes:
      - emptyDir: {}
        name: tmp
      - configMap:
          name: argocd-cmd-params-cm
          optional: true
        name: params
      - name: internal
        secret:
          items:
          - key: ca.crt
            path: ca.crt
          - key: tls.crt
            path: tls.crt
          - key: tls.key
            path: tls.key
          - key: cache.key
            path: cache.key
          secretName: kedge-internal
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: kedge-notifications
    app.kubernetes.io/part-of: kedge
  name: kedge-notifications
  namespace: argocd
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kedge-notifications
      app.kubernetes.io/part-of: kedge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kedge-notifications
        app.kubernetes.io/part-of: kedge
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - --metrics-listen=:9001
        - --params-dir=/var/run/kedge/params
        - --internal-dir=/var/run/kedge/internal
        - --namespace=argocd
        - --repo-server=kedge-repo-server:8081
        command:
        - kedge-notifications
        image: kedge:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 20
          timeoutSeconds: 10
        name: notifications
        ports:
        - containerPort: 9001
          name: metrics
        readinessProbe:
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 150
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 2
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /var/run/kedge/params
          name: params
        - mountPath: /var/run/kedge/internal
          name: internal
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 999
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kedge-notifications
      volumes:
      - emptyDir: {}
        name: tmp
      - configMap:
          name: argocd-cmd-params-cm
          optional: true
        name: params
      - name: internal
        secret:
          items:
          - key: ca.crt
            path: ca.crt
          - key: tls.crt
            path: tls.crt
          - key: tls.key
            path: tls.key
          - key: cache.key
            path: cache.key
          secretName: kedge-internal
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: kedge-redis
    app.kubernetes.io/part-of: kedge
  name: kedge-redis
  namespace: argocd
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kedge-redis
      app.kubernetes.io/part-of: kedge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kedge-redis
        app.kubernetes.io/part-of: kedge
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --port
        - "6379"
        - --requirepass
        - $(REDIS_PASSWORD)
        - --maxmemory
        - 256mb
        - --maxmemory-policy
        - allkeys-lru
        - --save
        - ""
        - --appendonly
        - "no"
        command:
        - redis-server
        env:
        - name: REDIS_PASSWORD
          valueFrom:
            secretKeyRef:
              key: auth
              name: kedge-redis
        image: redis:8.2-alpine
        livenessProbe:
          periodSeconds: 20
          tcpSocket:
            port: redis
          timeoutSeconds: 10
        name: redis
        ports:
        - containerPort: 6379
          name: redis
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: redis
          timeoutSeconds: 5
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 150
          periodSeconds: 2
          tcpSocket:
            port: redis
          timeoutSeconds: 2
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 999
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kedge-redis
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: kedge-repo-server
    app.kubernetes.io/part-of: kedge
  name: kedge-repo-server
  namespace: argocd
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kedge-repo-server
      app.kubernetes.io/part-of: kedge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kedge-repo-server
        app.kubernetes.io/part-of: kedge
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --listen=:8081
        - --metrics-listen=:8084
        - --params-dir=/var/run/kedge/params
        - --internal-dir=/var/run/kedge/internal
        - --redis=kedge-redis:6379
        - --cache-dir=/var/cache/kedge
        command:
        - kedge-repo-server
        env:
        - name: REDIS_PASSWORD
          valueFrom:
            secretKeyRef:
              key: auth
              name: kedge-redis
        image: kedge:0.1.0
        imagePullPolicy: IfNotPresent
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        livenessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 20
          timeoutSeconds: 10
        name: repo-server
        ports:
        - containerPort: 8081
          name: grpc
        - containerPort: 8084
          name: metrics
        readinessProbe:
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 4Gi
          requests:
            cpu: 100m
            memory: 256Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 150
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 2
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /var/run/kedge/params
          name: params
        - mountPath: /var/run/kedge/internal
          name: internal
        - mountPath: /var/cache/kedge
          name: cache
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 999
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: kedge-repo-server
      volumes:
      - emptyDir: {}
        name: tmp
      - configMap:
          name: argocd-cmd-params-cm
          optional: true
        name: params
      - name: internal
        secret:
          items:
          - key: ca.crt
            path: ca.crt
          - key: tls.crt
            path: tls.crt
          - key: tls.key
            path: tls.key
          - key: cache.key
            path: cache.key
          secretName: kedge-internal
      - emptyDir: {}
        name: cache
