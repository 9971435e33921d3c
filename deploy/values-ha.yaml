# The values of install-ha.yaml. docs/high-availability.md says how the replicas share the work.
controller: {replicas: 3}
repoServer: {replicas: 2}
apiServer: {replicas: 2}
appsetController: {replicas: 2}
notifications: {replicas: 2}
redis: {replicas: 3}
