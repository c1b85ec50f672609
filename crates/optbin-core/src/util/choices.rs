//! Enums that users choose from by a word.

/// Declares an enum whose variants are read from, and shown as, the given words.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// The word that users write.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The variant of this word, if there is one.
            pub fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// Reads the value given for `option`.
            ///
            /// # Errors
            /// If it is none of the words; the message lists them.
            pub fn parse(option: &str, value: &serde_json::Value) -> $crate::util::Result<Self> {
                match value.as_str().and_then(Self::from_word) {
                    Some(choice) => Ok(choice),
                    None => $crate::util::error::fail!(
                        Option,
                        "`{option}` can't be {value}; choose one of {}",
                        $crate::util::messages::all_of([$($word),*])
                    ),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }
    };
}
pub(crate) use choices;
