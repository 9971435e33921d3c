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
