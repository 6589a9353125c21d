"""The everyday things that a name must beat. Without them, the nearest of the user's names would take any object.

Semicolons part the families. A family is `general kind: special kind, special kind`, and a slash parts synonyms.
"""

from dataclasses import dataclass
from enum import Enum, auto

_SHAPES = """
cup/mug: coffee mug/coffee cup/teacup/tea cup, paper cup, plastic cup/beaker, glass/drinking glass/tumbler, wine
  glass, measuring cup;
bottle: water bottle, wine bottle, beer bottle, soda bottle/cola bottle, juice bottle, milk bottle, oil bottle,
  mustard bottle/mustard, ketchup bottle/ketchup, baby bottle, pill bottle/medicine bottle, perfume bottle/perfume,
  soap bottle/soap dispenser/liquid soap/hand sanitizer, shampoo bottle/shampoo/lotion bottle/lotion, glue
  bottle/glue, detergent bottle/detergent/bleach bottle/bleach/cleaner bottle/cleanser, spray bottle, thermos/flask;
can/tin/canister: soda can/cola can/coke can/beer can/drink can, soup can/food can/tin can, tuna can/meat can, coffee
  can, crisps can/chips can/crisps tube/chips tube/pringles can/pringles, spray can/deodorant, paint can;
box/carton/package/packet/pack: cardboard box, cereal box, cracker box/biscuit box/cookie box, sugar box, tea box,
  pasta box, milk carton, juice box/juice carton, tissue box, gift box, shoe box, matchbox, medicine box, egg carton,
  lunch box/plastic box/food container;
bag/pouch: crisps bag/chips bag/snack bag, paper bag, plastic bag, handbag/purse, backpack;
pot: saucepan/cooking pot, pan/frying pan/skillet, teapot, kettle, jug/pitcher, watering can;
brush: hairbrush, paintbrush, scrubbing brush;
pen: ballpoint pen, marker/marker pen/felt pen/highlighter, pencil, crayon;
book: notebook/notepad, magazine, folder;
paper/sheet/paper sheet: newspaper, envelope, sticky note, map, photo;
card: playing card, credit card;
ball/sphere: tennis ball, golf ball, baseball/softball, football/soccer ball, basketball, volleyball, rugby ball, ping
  pong ball/table tennis ball, billiard ball, rubber ball/plastic ball, marble, yarn ball, balloon;
block/cube/brick: wooden block/wood block, toy block/building block, lego/lego brick/lego block/duplo, dice/die,
  rubik's cube, foam block, domino;
flower: rose, tulip, sunflower, daisy;
plant/potted plant: cactus
"""

_CATEGORIES = """
fruit: apple, banana, orange/tangerine/mandarin/clementine, lemon, lime, pear, peach/nectarine, plum, apricot,
  strawberry, cherry, grapes, kiwi, mango, avocado, pineapple, melon/watermelon, coconut, pomegranate, grapefruit;
vegetable: tomato, carrot, pepper/bell pepper, chili/chili pepper, potato, onion, garlic, cucumber,
  zucchini/courgette, eggplant/aubergine, broccoli, lettuce/cabbage, corn, mushroom, pumpkin;
food/snack: egg, bread/bread roll, sandwich, cookie/biscuit, cake, muffin/cupcake, donut/doughnut, croissant, pizza,
  cheese, sausage, chocolate/chocolate bar, candy/sweet, nut, ice cream, hamburger;
container: jar/jam jar, tub, basket, bucket, bin, vase, flower pot, salt shaker/pepper shaker, pencil case, pen holder;
dish: bowl, plate/saucer, tray, ashtray;
cutlery/utensil: spoon/teaspoon, fork, knife, chopsticks, spatula, ladle, whisk, peeler, tongs, can opener, corkscrew;
tool: hammer/mallet, screwdriver, wrench/spanner, pliers, drill/power drill, saw, clamp, tape measure, box cutter;
toy: toy car/car, toy truck/truck, toy train/train, toy plane/airplane/plane, toy boat/boat, toy robot/robot, doll,
  figurine/action figure, teddy bear/teddy/bear, plush toy/stuffed animal/soft toy, rubber duck/duck, puzzle, chess
  piece, spinning top, rattle;
animal/toy animal: dog, cat, rabbit/bunny, elephant, horse, cow, pig, sheep, lion, tiger, giraffe, monkey, dinosaur,
  frog, turtle, fish, bird, penguin, octopus
"""

_OTHERS = """
lid/cap/bottle cap; coaster; cutting board; grater; straw; toaster; blender; coffee machine; scale; sponge; soap
bar/soap; cloth/towel/napkin/rag; tissue; toilet paper/paper roll; toothbrush; toothpaste/tube; comb; razor; lipstick;
mirror; hair dryer; syringe; thermometer; face mask; eraser/rubber; ruler; scissors; stapler; tape/tape roll; glue
stick; clip/paper clip/peg; pencil sharpener; calculator; wallet; coin; banknote; key/keys; padlock/lock; lighter;
candle; magnet; screw/bolt/nail; gear; rope/string; chain; pipe; torch/flashlight; battery; light bulb; lamp;
clock/alarm clock/timer; phone/smartphone/mobile phone/cell phone; telephone; tablet/ipad; laptop/computer;
monitor/screen/tv; keyboard; mouse/computer mouse; remote/remote control; game controller/gamepad/joystick;
headphones/headset/earphones; speaker/loudspeaker; microphone; camera/webcam; charger/power adapter/plug; power strip;
cable/wire; usb stick; circuit board; button/push button; fan; bell; trophy; umbrella; cylinder; cone; pyramid; ring;
star; disc; stick; leaf; stone/rock; shell; pine cone; feather; glasses/spectacles/sunglasses; watch/wristwatch;
bracelet; necklace; hat/baseball cap; glove; sock; shoe; scarf
"""

_SURROUNDINGS = """
person/people/man/woman/child/pedestrian; face/head; hand/finger/fist; arm/sleeve; robot hand/robot arm; leg;
shirt/t-shirt/sweater; trousers/jeans; table/dining table/desk; chair/stool/bench; sofa/couch; bed; shelf/cabinet;
refrigerator; oven; sink; toilet; door; window; wall; floor; shadow; hole
"""


class Family(Enum):
    SHAPE = auto()  # its kinds look much alike, as bottles do
    CATEGORY = auto()  # its kinds do not, and its own name says little about a thing's looks
    SURROUNDINGS = auto()  # seen at a table, but no object on it


@dataclass(frozen=True)
class Term:
    text: str
    kind: str  # the first of its synonyms
    general: str  # the first kind of its family
    family: Family


def _terms(families: str, family: Family) -> list[Term]:
    terms = []
    for listing in " ".join(families.split()).split("; "):
        kinds = [kind.split("/") for kind in listing.replace(":", ",").split(", ")]
        terms += [Term(text, synonyms[0], kinds[0][0], family) for synonyms in kinds for text in synonyms]
    return terms


EVERYDAY = (
    *_terms(_SHAPES, Family.SHAPE),
    *_terms(_OTHERS, Family.SHAPE),
    *_terms(_CATEGORIES, Family.CATEGORY),
    *_terms(_SURROUNDINGS, Family.SURROUNDINGS),
)
