//! The speakers of a gallery, by name.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{acoustics::Acoustics, names::canonical, summary::Summary};

/// All that is kept of a speaker. A clone shares it.
pub(super) struct Member<V> {
    pub(super) voiceprint: Arc<V>,
    pub(super) summary: Arc<Summary>,
}

impl<V> Member<V> {
    /// What a scorer takes.
    pub(super) fn scored(&self) -> (&V, Acoustics) {
        (&self.voiceprint, self.summary.acoustics)
    }
}

/// Speakers in order of name, who are found by any spelling of it.
///
/// A stored gallery may hold names that are not [`canonical`], and even several spellings of one.
/// They stay as they are, and each is found by its own spelling.
pub(super) struct Register<V> {
    members: BTreeMap<Arc<str>, Member<V>>,
    /// The names that are not canonical, under the form that is.
    spellings: BTreeMap<String, BTreeSet<Arc<str>>>,
}

impl<V> Register<V> {
    pub(super) fn new() -> Self {
        Self {
            members: BTreeMap::new(),
            spellings: BTreeMap::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = (&Arc<str>, &Member<V>)> {
        self.members.iter()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &Arc<str>> {
        self.members.keys()
    }

    /// The speaker who is spelt exactly so.
    pub(super) fn exact(&self, name: &str) -> Option<&Member<V>> {
        self.members.get(name)
    }

    /// The speaker who is spelt so, or else canonically, or else in the only other way.
    pub(super) fn find(&self, name: &str) -> Option<(&Arc<str>, &Member<V>)> {
        self.members.get_key_value(name).or_else(|| {
            let name = canonical(name);
            let others = self.spellings.get(&name).filter(|all| all.len() == 1);
            let other = || self.members.get_key_value(others?.first()?);
            self.members.get_key_value(&*name).or_else(other)
        })
    }

    /// How the speaker of this name is spelt here, or would be.
    pub(super) fn spelling(&self, name: &str) -> Arc<str> {
        let known = self.find(name).map(|(name, _)| Arc::clone(name));
        known.unwrap_or_else(|| canonical(name).into())
    }

    /// Whether another speaker's name differs from this one's only in its spelling.
    pub(super) fn has_namesake(&self, name: &str) -> bool {
        let name = canonical(name);
        let others = self.spellings.get(&name).map_or(0, BTreeSet::len);
        others + usize::from(self.members.contains_key(&*name)) > 1
    }

    /// Adds or replaces the speaker who is spelt exactly so.
    pub(super) fn insert(&mut self, name: Arc<str>, member: Member<V>) {
        let form = canonical(&name);
        if form != *name {
            let others = self.spellings.entry(form).or_default();
            others.insert(Arc::clone(&name));
        }
        self.members.insert(name, member);
    }

    pub(super) fn remove(&mut self, name: &str) -> Option<Member<V>> {
        let name = Arc::clone(self.find(name)?.0);
        if let Some(others) = self.spellings.get_mut(&canonical(&name)) {
            others.remove(&name);
        }
        self.members.remove(&name)
    }
}

impl<V> Clone for Member<V> {
    fn clone(&self) -> Self {
        Self {
            voiceprint: Arc::clone(&self.voiceprint),
            summary: Arc::clone(&self.summary),
        }
    }
}

impl<V> Clone for Register<V> {
    fn clone(&self) -> Self {
        Self {
            members: self.members.clone(),
            spellings: self.spellings.clone(),
        }
    }
}
