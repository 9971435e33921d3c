package rbac

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

const (
	// rememberAbove is the number of patterns past which looking a verdict up is cheaper than matching.
	rememberAbove = 8
	// maxRemembered bounds the verdicts and folders of one view.
	maxRemembered = 50_000
)

// Filter returns a test that agrees with Allowed, and is fast over many objects: Casbin reads every line
// for each request, and this picks the lines for the user and the project once.
//
// The test is for one goroutine and one list, because it keeps the policy and roles that it first saw.
// Making one is cheap, so a stream makes a new one for each event or batch.
func (e *Enforcer) Filter(user User, resource, action string) func(object string) bool {
	policy := e.state.Load().policy
	v := policy.view(user, resource, action)
	folders := map[string]*folder{}
	return func(object string) bool {
		name, _, nested := strings.Cut(object, "/")
		key := name
		if nested {
			key = object[:len(name)+1]
		}
		f := folders[key]
		if f == nil {
			project := projectOf(resource, key)
			in, barred := e.realm(policy, user, project)
			f = v.folder(key, name, in, barred)
			folders[key] = f
		}
		if f.verdicts == nil {
			return f.allows(object)
		}
		return v.remember(f, object)
	}
}

// AllowedSome reports whether a line of the policy, or of one of the projects, allows an action on any object at
// all. It heeds no denial, so it tells a page what to offer, and guards nothing.
func (e *Enforcer) AllowedSome(user User, resource, action string, projects []*v1alpha1.AppProject) bool {
	policy := e.state.Load().policy
	v := policy.view(user, resource, action)
	grantsIn := func(project string) bool {
		in, _ := e.realm(policy, user, project)
		return slices.ContainsFunc(policy.subjects(v.id, v.external, v.member, in), func(subject string) bool {
			for _, rules := range v.newGrant(in, subject).byFolder {
				if slices.ContainsFunc(rules, func(r *rule) bool { return !r.deny }) {
					return true
				}
			}
			return false
		})
	}
	return grantsIn("") || ProjectScoped(resource) && slices.ContainsFunc(projects, func(p *v1alpha1.AppProject) bool { return grantsIn(p.Name) })
}

type viewKey struct {
	id, groups       string
	external         bool
	resource, action string
}

// view is what one user may do with one resource and action, under one Policy.
type view struct {
	viewKey
	policy *Policy
	member []string

	mu sync.Mutex
	// plain holds each subject's lines outside any project.
	plain      map[string]*grant
	folders    map[string]*folder
	remembered int
}

func (p *Policy) view(user User, resource, action string) *view {
	groups := p.groups(user)
	var joined []byte
	for _, group := range groups {
		joined = append(append(strconv.AppendInt(joined, int64(len(group)), 10), ':'), group...)
	}
	key := viewKey{id: user.ID, groups: string(joined), external: user.External, resource: resource, action: action}
	if known, ok := p.views.Get(key); ok {
		return known.(*view)
	}
	v := &view{viewKey: key, policy: p, member: groups, plain: map[string]*grant{}, folders: map[string]*folder{}}
	p.views.Add(key, v)
	return v
}

// grant is one subject's lines for the view's resource and action.
type grant struct {
	roles    []string
	byFolder map[string][]*rule
}

func (v *view) newGrant(in *realm, subject string) *grant {
	g := &grant{roles: in.roles(subject), byFolder: map[string][]*rule{}}
	for _, role := range g.roles {
		for _, l := range in.layers {
			for _, r := range l.rulesOf[role] {
				if r.resource(v.resource) && r.action(v.action) {
					g.byFolder[r.folder] = append(g.byFolder[r.folder], r)
				}
			}
		}
	}
	return g
}

func (v *view) grant(in *realm, subject string) *grant {
	g := v.plain[subject]
	if g == nil {
		g = v.newGrant(v.policy.plain, subject)
		v.plain[subject] = g
	}
	if in == v.policy.plain {
		return g
	}
	project := in.layers[1]
	if slices.ContainsFunc(g.roles, func(role string) bool { return len(project.rolesOf[role])+len(project.rulesOf[role]) > 0 }) {
		return v.newGrant(in, subject)
	}
	return g
}

// folder is the lines that can match the objects of one project.
type folder struct {
	realm  *realm
	barred bool
	// subjects holds, for each subject, the lines that name this folder and those that name none.
	subjects [][2][]*rule
	// verdicts is nil where there are few lines. The view's lock guards its content.
	verdicts map[string]bool
}

func (v *view) folder(key, name string, in *realm, barred bool) *folder {
	v.mu.Lock()
	defer v.mu.Unlock()
	if f := v.folders[key]; f != nil && f.realm == in && f.barred == barred {
		return f
	}
	var grants []*grant
	if role := v.policy.defaultRole; role != "" && (barred || in != v.policy.plain) {
		grants = append(grants, v.grant(v.policy.plain, role))
	}
	if !barred {
		for _, subject := range v.policy.subjects(v.id, v.external, v.member, in) {
			grants = append(grants, v.grant(in, subject))
		}
	}
	f, patterns := &folder{realm: in, barred: barred}, 0
	for _, g := range grants {
		rules := [2][]*rule{g.byFolder[""]}
		if name != "" {
			rules[1] = g.byFolder[name]
		}
		if count := len(rules[0]) + len(rules[1]); count > 0 {
			f.subjects, patterns = append(f.subjects, rules), patterns+count
		}
	}
	if patterns > rememberAbove {
		f.verdicts = map[string]bool{}
	}
	v.makeRoom()
	v.folders[key] = f
	return f
}

func (v *view) makeRoom() {
	if v.remembered++; v.remembered > maxRemembered {
		v.folders, v.remembered = map[string]*folder{}, 0
	}
}

func (v *view) remember(f *folder, object string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	verdict, known := f.verdicts[object]
	if !known {
		v.makeRoom()
		verdict = f.allows(object)
		f.verdicts[object] = verdict
	}
	return verdict
}

func (f *folder) allows(object string) bool {
	return slices.ContainsFunc(f.subjects, func(lists [2][]*rule) bool {
		allowed := false
		for _, rules := range lists {
			for _, r := range rules {
				if (r.deny || !allowed) && r.object(object) {
					if r.deny {
						return false
					}
					allowed = true
				}
			}
		}
		return allowed
	})
}
