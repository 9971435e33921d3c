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
