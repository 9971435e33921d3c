image: example.test/web
tag: latest
value: unset
replicas: 2
variables: 10
