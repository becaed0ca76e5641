"""A table with more in it than a fit of two columns may publish. Its people are made up."""

TABLE = """Marks kept by Zebulon
Pupil,Mailbox,hours,Pocketmoney,score
Quillon,quillon@example.org,1,731.25,52
Xanthe,xanthe@example.org,2,842.75,55
Ysolde,ysolde@example.org,4,953.25,64
Odalys,odalys@example.org,5,505.25,NA
Wystan,wystan@example.org,7,614.75,71

Checked by Ignatius
"""
SCENE = {
    "problem": {"kind": "fit", "model": "score = a*hours + b", "data": TABLE},
    "start": [0, 0],
    "methods": ["gauss_newton", {"method": "gd", "batch_size": 2}],
    "stop": {"max_steps": 2},
    "view": {"panels": ["data", "map", "inspector"]},
}
PRIVATE = """zebulon ignatius pupil mailbox pocketmoney quillon xanthe ysolde odalys wystan example.org
731.25 842.75 953.25 505.25 614.75"""


def leaks(text):
    return [word for word in PRIVATE.split() if word in text.lower()]
