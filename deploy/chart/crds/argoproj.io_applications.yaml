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
