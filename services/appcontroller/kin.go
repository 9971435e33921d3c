package appcontroller

import (
	"slices"
	"strings"
	"time"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// peerWait bounds how long a deletion waits to learn whether another Application wants the object, but for a backlog.
const peerWait = 30 * time.Second

// keyOf is the store's key for the name in a tracking mark.
func (p *pass) keyOf(instance string) string {
	return application.KeyOfInstance(instance, p.config.Namespace)
}

// nameOf is how messages call an Application.
func (p *pass) nameOf(key string) string { return strings.TrimPrefix(key, p.config.Namespace+"/") }

// parentOf returns the Application that deployed another, or nil.
func (p *pass) parentOf(app *appstore.Record) *appstore.Record {
	key := resource.Key{Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind, Namespace: app.Namespace, Name: app.Name}
	if owner := p.policy.tracking.Owner(key, app.Labels, app.Annotations); owner != "" {
		return p.apps.Get(p.keyOf(owner))
	}
	return nil
}

// descends reports whether ancestor is app itself, or stands above it.
func (p *pass) descends(app, ancestor *appstore.Record) bool {
	for seen := map[string]bool{}; app != nil && !seen[app.Key()]; app = p.parentOf(app) {
		if seen[app.Key()] = true; app.UID == ancestor.UID {
			return true
		}
	}
	return false
}

// recordOf returns the Application that a live object is, or nil if it is none of this controller's.
func (p *pass) recordOf(object *live.Object) *appstore.Record {
	if record := p.apps.Get(object.Key.Namespace + "/" + object.Key.Name); record != nil && record.UID == object.UID {
		return record
	}
	return nil
}

// Above implements compare.Fleet. Of two Applications that own each other, the older is above.
func (p *pass) Above(object *live.Object) bool {
	other := p.recordOf(object)
	if other == nil || !p.descends(p.base, other) {
		return false
	}
	if !p.descends(other, p.base) {
		return true
	}
	age := other.CreationTimestamp.Compare(p.base.CreationTimestamp.Time)
	return age < 0 || (age == 0 && other.Key() <= p.key)
}

// Holder implements compare.Fleet. An Application never takes itself from its parent, nor anything from an
// ancestor that is being deleted: either would cut the tree in two.
func (p *pass) Holder(object *live.Object) string {
	if object.Owner == "" || object.Owner == p.policy.tracking.OwnerName(p.instance) {
		return ""
	}
	key := p.keyOf(object.Owner)
	owner := p.apps.Get(key)
	if owner != nil && (object.UID == p.base.UID || (owner.DeletionTimestamp != nil && p.descends(p.base, owner)) ||
		p.fleet.await(p.key, key, undeclared) || slices.Contains(p.mem.destination.Wanters(object.Key), key)) {
		return p.nameOf(key)
	}
	return ""
}

// Heir implements compare.Fleet. An Application does not keep itself alive by listing its own file, and one
// that goes with this one inherits nothing.
func (p *pass) Heir(object *live.Object) string {
	if heir := p.heirOf(object); heir != nil {
		return p.nameOf(heir.Key())
	}
	return ""
}

func (p *pass) heirOf(object *live.Object) *appstore.Record {
	for _, key := range p.mem.destination.Wanters(object.Key) {
		if p.inherits(key, object) {
			return p.apps.Get(key)
		}
	}
	return nil
}

func (p *pass) inherits(key string, object *live.Object) bool {
	heir := p.apps.Get(key)
	return key != p.key && heir != nil && heir.UID != object.UID && heir.DeletionTimestamp == nil &&
		(p.app.DeletionTimestamp == nil || !p.descends(heir, p.base))
}

// contested reports whether another Application may be about to want what this one would delete. One commit
// often moves an object between Applications, and their renders end at different times. If so, a pass follows.
func (p *pass) contested(doomed []*live.Object) bool {
	repositories, parent := pushKeys(p.app), ""
	if record := p.parentOf(p.base); record != nil {
		parent = record.Key()
	}
	shares := p.replica.View()
	if shares.Version != p.mem.peerTable {
		// Applications that have just changed hands get the whole wait.
		p.mem.peerTable, p.peerWaitSince = shares.Version, time.Time{}
	}
	// The checks go in the order in which news travels, so that none slips between two of them.
	// Its own next commit may want the object back, too.
	unsettled := p.pending || p.awaitLookup(repositories) || p.fleet.awaitAny(p.key, p.mayContest(repositories, parent))
	if unsettled && p.waitForPeers() {
		if p.behindBacklog() {
			p.holdFor(errBacklog)
		}
		return true
	}
	except := p.key
	if op := p.app.Operation; op != nil && op.InitiatedBy.Automated && p.unrendered {
		except = ""
	}
	if fault := p.lapsed(except, p.cluster.Server, repositories, parent); fault != nil {
		p.holdFor(fault)
		p.wakeAt(time.Now().Add(inquiryPause))
		return true
	}
	if p.contestedElsewhere(shares, doomed, repositories, parent) {
		return true
	}
	if slices.ContainsFunc(doomed, func(object *live.Object) bool { return !object.Deleting && p.Heir(object) != "" }) {
		p.wakeAt(time.Now())
		return true
	}
	return false
}

// awaitLookup reports whether a push has yet to be looked up. Only then may every lookup wake this Application.
func (p *pass) awaitLookup(repositories []string) bool {
	if !slices.ContainsFunc(repositories, p.revisions.Behind) {
		return false
	}
	p.fleet.awaitLookup(p.key)
	return slices.ContainsFunc(repositories, p.revisions.Behind)
}

func (p *pass) holdFor(fault error) {
	p.note(application.ConditionPruneHeld, "nothing is deleted while "+fault.Error()+": the object may be wanted elsewhere")
}

// mayContest picks the unsettled Applications that a deletion waits for, given the deleter's repositories and parent.
func (c *controller) mayContest(repositories []string, parent string) func(string, standing) bool {
	return func(key string, s standing) bool {
		other := c.apps.Get(key)
		return other != nil && (s == undeclared || other.Status.Sync.Status == "" || key == parent || sharesRepository(other.Application, repositories))
	}
}

// waitForPeers reports whether there is time left to wait. The wait lasts for as long as each pass renews it.
func (p *pass) waitForPeers() bool {
	if p.peerWaitSince.IsZero() {
		p.peerWaitSince = time.Now()
	}
	deadline := p.fleet.patience(p.peerWaitSince)
	if !time.Now().Before(deadline) {
		return false
	}
	p.mem.peerWaitSince = p.peerWaitSince
	p.wakeAt(deadline)
	return true
}

func sharesRepository(app *v1alpha1.Application, repositories []string) bool {
	return slices.ContainsFunc(pushKeys(app), func(key string) bool { return slices.Contains(repositories, key) })
}

func pushKeys(app *v1alpha1.Application) []string {
	var keys []string
	for _, source := range application.SpecSources(app).List {
		keys = append(keys, push.Key(source.RepoURL))
	}
	return keys
}

// standing is how far this pass has told the mirror what the Application wants. A child that was just created
// counts as part of that, until its own passes begin.
func (p *pass) standing() standing {
	if p.pending {
		return rendering
	}
	if p.head != nil && p.app.DeletionTimestamp == nil && p.local() {
		for _, item := range p.head.Items {
			if item.Child && p.recordOf(item.Live) == nil && (item.Key.Namespace == p.config.Namespace || p.policy.namespaces.Has(item.Key.Namespace)) {
				p.wakeAt(time.Now().Add(100 * time.Millisecond))
				return rendering
			}
		}
	}
	return settled
}
