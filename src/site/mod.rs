//! The site: pages, navigation, links, search and theme.
