//! Swarm testing: each function draws a few features and types, so that rare ones meet far more often than they
//! would if every function could use everything.

use crate::dice::Dice;
use crate::emit::wave_table::Vendor;
use crate::recipe::{CONVERGENT, HAZARDS, Recipe};
use crate::{Bias, Feature, Features, Profile};
use lockstep_ir::{FloatKind, Type};
use strum::{EnumCount, VariantArray};

#[derive(Clone)]
pub struct Swarm {
    /// How much the function likes each feature; 0 if it did not draw it.
    weights: [f32; Feature::COUNT],
    pub lead: Option<Feature>,
    pub recurring: Vec<Feature>,
    /// Never empty, since indices and conditions need integers too.
    pub widths: Vec<u32>,
    pub floats: Vec<FloatKind>,
    /// Empty if the function has no vectors.
    pub lanes: Vec<u32>,
    /// The element types of results and operands.
    pub scalars: Vec<Type>,
    /// Keep to the types and operations of SPIR-V.
    pub portable: bool,
    pub vendor: Vendor,
}

const FLOATS: [(Feature, FloatKind); 4] = [
    (Feature::Half, FloatKind::Half),
    (Feature::Bfloat, FloatKind::BFloat),
    (Feature::Float, FloatKind::Float),
    (Feature::Double, FloatKind::Double),
];

/// One profile of the default mix, favouring those whose features the bias favours.
pub fn choose_profile(dice: &Dice, bias: &Bias) -> Profile {
    let appeal = |profile: &Profile| {
        let odds = profile.recipe().percentages();
        let (plain, biased) = odds.fold((0.0, 0.0), |(plain, biased), (feature, percent)| {
            (plain + percent as f32, biased + percent as f32 * bias.factor(feature))
        });
        profile.weight() * biased / plain
    };
    dice.weighted(Profile::MIXED, appeal).copied().unwrap_or(Profile::Int)
}

impl Profile {
    /// How much of all the profiles' use of `feature` is this one's, from 0 to 1.
    pub fn share_of(self, feature: Feature) -> f32 {
        let percent = |profile: &Self| -> u32 {
            profile.recipe().percentages().filter(|&(drawn, _)| drawn == feature).map(|(_, percent)| percent).sum()
        };
        percent(&self) as f32 / Self::VARIANTS.iter().map(percent).sum::<u32>().max(1) as f32
    }
}

impl Recipe {
    fn percentages(&self) -> impl Iterator<Item = (Feature, u32)> {
        let drawn = self.odds.iter().flat_map(|&(percent, group)| group.iter().map(move |&member| (member, percent)));
        let shared = |group: &'static [Feature]| group.iter().map(|&member| (member, 100 / group.len() as u32));
        drawn.chain(shared(self.leads)).chain(shared(self.recurring))
    }
}

impl Swarm {
    pub fn draw(profile: Profile, dice: &Dice, bias: &Bias, hazards: bool) -> Self {
        let recipe = profile.recipe();
        let mut swarm = Self::of_odds(recipe.odds, dice, bias);
        if !hazards {
            swarm.forbid(HAZARDS);
        }
        let choose = |group| dice.weighted(group, |&feature| bias.factor(feature)).copied();
        swarm.lead = choose(recipe.leads);
        swarm.recurring = (0..dice.low(1..=2)).filter_map(|_| choose(recipe.recurring)).collect();
        for &feature in &swarm.recurring {
            swarm.weights[feature as usize] = 1.0;
        }
        swarm.portable = profile == Profile::Spirv;
        swarm.draw_types(dice);
        swarm
    }

    /// The features alone, with `i32` as the only type.
    pub fn of_odds(odds: &[(u32, &[Feature])], dice: &Dice, bias: &Bias) -> Self {
        let mut weights = [0.0; Feature::COUNT];
        for &(percent, group) in odds {
            for &feature in group {
                if dice.biased_chance(percent, bias.factor(feature)) {
                    weights[feature as usize] = dice.pick(&[1.0, 1.0, 2.0, 4.0]);
                }
            }
        }
        Self {
            weights,
            lead: None,
            recurring: Vec::new(),
            widths: vec![32],
            floats: Vec::new(),
            lanes: Vec::new(),
            scalars: vec![Type::Int(32)],
            portable: false,
            vendor: Vendor::Intel,
        }
    }

    fn draw_types(&mut self, dice: &Dice) {
        // Narrow integers come often: boundaries are hit by chance, and the oracle can try every value.
        let usual: &[u32] =
            if self.is_convergent() { &[32, 32, 32, 32, 32, 16, 64] } else { &[8, 8, 8, 16, 16, 32, 32, 32, 64] };
        let odd = [2, 3, 4, 4, 5, 6, 7, 9, 12, 17, 24, 31, 33, 48, 65, 128];
        let count = if self.has(Feature::IntCast) { dice.between(2..=3) } else { dice.low(1..=2) };
        let width = |_| dice.pick(if self.has(Feature::OddWidth) && dice.chance(60) { &odd } else { usual });
        self.widths = (0..count).map(width).collect();
        self.floats = FLOATS.iter().filter(|(feature, _)| self.has(*feature)).map(|&(_, kind)| kind).collect();
        if self.has(Feature::Vectors) {
            let odd: &[u32] = if self.portable { &[3] } else { &[1, 3, 3, 3, 5, 6, 7] };
            let usual = [2, 2, 2, 2, 2, 4, 4, 4, 4, 4, 8, 8, 16];
            let lanes = |_| dice.pick(if self.has(Feature::OddLanes) && dice.chance(70) { odd } else { &usual });
            self.lanes = (0..dice.between(1..=2)).map(lanes).collect();
        }
        if self.floats.is_empty() && !self.has(Feature::Integers) && !self.has(Feature::Booleans) {
            self.floats.push(FloatKind::Float);
        }
        let ints = self.widths.iter().filter(|_| self.has(Feature::Integers)).map(|&width| Type::Int(width));
        self.scalars = ints
            .chain(self.floats.iter().map(|&kind| Type::Float(kind)))
            .chain(self.has(Feature::Booleans).then_some([Type::BOOL; 2]).into_iter().flatten())
            .chain(self.has(Feature::PointerValue).then(|| Type::ptr(0)))
            .collect();
    }

    pub fn weight(&self, feature: Feature) -> f32 {
        self.weights[feature as usize]
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.weight(feature) > 0.0
    }

    pub fn forbid(&mut self, features: &[Feature]) {
        features.iter().for_each(|&feature| self.weights[feature as usize] = 0.0);
        self.recurring.retain(|feature| !features.contains(feature));
    }

    pub fn is_convergent(&self) -> bool {
        CONVERGENT.iter().any(|&feature| self.has(feature) || self.lead == Some(feature))
    }

    /// Whether a type that an operation derives from the drawn ones may be used.
    pub fn allows(&self, ty: &Type) -> bool {
        let (width, lanes) = (ty.int_width().unwrap_or(8), ty.lanes().unwrap_or(2));
        if self.portable {
            matches!(width, 1 | 8 | 16 | 32 | 64) && matches!(lanes, 2 | 3 | 4 | 8 | 16)
        } else {
            (1..=128).contains(&width) && (1..=32).contains(&lanes)
        }
    }
}

/// The features that a value of this type shows.
pub fn note_type(ty: &Type, features: &mut Features) {
    if let Some(lanes) = ty.lanes() {
        features.insert(Feature::Vectors);
        if lanes == 1 || !lanes.is_power_of_two() {
            features.insert(Feature::OddLanes);
        }
    }
    match ty.scalar() {
        Type::Int(1) => features.insert(Feature::Booleans),
        Type::Int(8 | 16 | 32 | 64) => features.insert(Feature::Integers),
        Type::Int(_) => features.insert(Feature::OddWidth),
        Type::Float(kind) => FLOATS.iter().filter(|pair| pair.1 == *kind).for_each(|pair| features.insert(pair.0)),
        _ => {}
    }
}
