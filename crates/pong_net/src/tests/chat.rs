//! Tests of finding invitations in text from chat programs.

use iroh::SecretKey;

use super::*;

fn invitations() -> impl Iterator<Item = Invitation> {
    let host = SecretKey::from_bytes(&[1; 32]).public();
    let code = "K7M2PX".parse().unwrap();
    (0..100).map(move |salt| Invitation { rendezvous: Rendezvous::new(host, salt), code })
}

#[test]
fn an_invitation_is_found_in_whatever_a_chat_program_puts_around_it_or_in_it() {
    for invitation in invitations() {
        let text = invitation.to_string();
        let mut messages = vec![
            format!("hey there {text} where are you?"),
            format!("My code is {text}."),
            format!("“{text}”"),
            format!("||{text}||"),
            format!("_{text}_🏓"),
            format!("\u{200e}{text}\u{200e}"),
            format!("[12:34] Ann:{}!", text.to_lowercase()),
            format!("来玩{text}吧"),
            format!("try {} now", text.replace('-', "\u{2011}")),
            format!("try {} now", text.replace('-', " ")),
            format!("try {} now", text.replace('-', "")),
            format!("not 4K7M2-PXC9D, but {text}"),
        ];
        for (start, end) in (1..text.len()).map(|place| text.split_at(place)) {
            messages.extend(
                ["\n", "\r\n> ", "\u{200e}", "\u{ad}"].map(|gap| format!("see there {start}{gap}{end} ok")),
            );
        }
        for message in messages {
            assert_eq!(Invitation::find(&message), Some(Ok(invitation)), "{message}");
        }
    }
}

#[test]
fn a_damaged_invitation_is_never_mended_with_the_words_around_it() {
    for text in invitations().map(|invitation| invitation.to_string()) {
        let typo = if text.ends_with('A') { 'C' } else { 'A' };
        for (damaged, expected) in [
            (text[..11].to_owned(), "incomplete"),
            (text[..14].to_lowercase(), "incomplete"),
            (text[..22].to_owned(), "incomplete"),
            (text[12..].to_owned(), "incomplete"),
            (text[..11].replace('-', ""), "incomplete"),
            (text[..11].replace('-', " "), "incomplete"),
            (format!("{text}A"), "too many"),
            (format!("{}{typo}", &text[..22]), "wrong letter"),
            (format!("{}O", &text[..22]), "never has"),
        ] {
            let message = format!("are we set? “{damaged}” see you there");
            let found = Invitation::find(&message);
            assert!(
                found.is_some_and(|found| found.is_err_and(|problem| problem.contains(expected))),
                "{message}: {found:?}"
            );
        }
    }
}

#[test]
fn addresses_codes_and_plain_talk_hold_no_invitation() {
    for text in [
        "192.168.1.20:7664 K7M2PX",
        "[2a22:4334:5775:6886::7997]:7664",
        "games-22.example.org",
        "server2",
        "K7M-2PX",
        "where were these three at 2 pm",
        "internationalisation",
        "",
    ] {
        assert_eq!(Invitation::extract(text), None, "{text}");
    }
}

#[test]
fn the_relay_that_was_copied_with_an_invitation_is_found_too() {
    for text in [
        "pong join X --relay https://relay.example.org:8",
        "the relay: “pong join X —relay https://relay.example.org:8”.",
        "||pong join X --relay\n<https://relay.example.org:8/>||\u{200e}",
        "pong join X --relay=relay.example.org:8. See you",
    ] {
        assert_eq!(Relay::find(text).unwrap().to_string(), "https://relay.example.org:8", "{text}");
    }
    assert_eq!(Relay::find("the relay is slow"), None);
}
