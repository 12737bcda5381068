"""Things that people commonly comment on. They show which words of a clause are its subject, and name topics."""

_NAMES = (
    "price, value for money, fees, discounts, payment, billing, refund, returns, warranty, delivery, delivery time, "
    "packaging, wrong item, missing item, damage, product quality, durability, authenticity, same as photo, size, "
    "colour, design, fabric, comfort, weight, quantity, smell, freshness, seller, customer service, service, staff, "
    "waiting time, punctuality, booking, availability, selection, battery, charging, sound, display, camera, speed, "
    "performance, ease of use, features, app, login, updates, network, adverts, installation, repairs, food, drinks, "
    "taste, atmosphere, decor, noise, crowding, cleanliness, location, scenery, parking, room, bathroom, "
    "facilities, seats, safety, driver, roads, transport, tickets, teacher, lessons, course content, assignments, "
    "exams, certificate, doctors, medicine, health, story, acting, characters, music, video quality, presenter, "
    "episodes, team, players, captain, coach, team selection, management, attack, defence, referee, fans, "
    "match result, government, politics, election, corruption, crime, economy, jobs, pay, education, electricity, "
    "water supply, housing, religion, family, media, weather, farming, war, overall opinion, recommendation, thanks"
)
GENERAL_NAMES = _NAMES.split(", ")
