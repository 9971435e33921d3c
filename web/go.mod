// This keeps ./... out of node_modules, where some packages carry Go files.
module github.com/kedge-cd/kedge/web
